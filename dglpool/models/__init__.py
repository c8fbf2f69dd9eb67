"""Whole networks for classifying graphs."""

from dglpool.models._attpool_net import AttPoolNet
from dglpool.models._flat_nets import GCN, GIN
from dglpool.models._network import Details
from dglpool.models._subgattpool_net import SubGattPoolNet

__all__ = ["GCN", "GIN", "AttPoolNet", "Details", "SubGattPoolNet"]
