"""Layers that drop into a DGL model."""

from dglpool.nn._asapool import ASAPool
from dglpool.nn._attpool import AttPool
from dglpool.nn._cluster_pool import ClusterPool
from dglpool.nn._diffpool import DiffPool
from dglpool.nn._dmonpool import DMoNPool
from dglpool.nn._level_attention import InterLevelAttention, IntraLevelAttention
from dglpool.nn._mincutpool import MinCutPool
from dglpool.nn._pooled import Pooled
from dglpool.nn._sagpool import SAGPool
from dglpool.nn._select_pool import SelectPool
from dglpool.nn._subgattconv import SubGattConv
from dglpool.nn._topkpool import TopKPool

__all__ = [
    "ASAPool",
    "AttPool",
    "ClusterPool",
    "DMoNPool",
    "DiffPool",
    "InterLevelAttention",
    "IntraLevelAttention",
    "MinCutPool",
    "Pooled",
    "SAGPool",
    "SelectPool",
    "SubGattConv",
    "TopKPool",
]
