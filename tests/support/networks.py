"""Small networks of every kind, as functions of (in_feats, num_classes)."""

from functools import partial

from dglpool.models import GCN, GIN, AttPoolNet, SubGattPoolNet

_attpool, _subgattpool = partial(AttPoolNet, hidden=8), partial(SubGattPoolNet, hidden=8, num_clusters=4)
NETWORKS = {
    "attpool-local": _attpool,
    "attpool-global": partial(_attpool, attention="global"),
    "attpool on gin": partial(_attpool, first_conv="gin", readout="sum", normalize_readout=True, classify_levels=False),
    **{name: partial(_attpool, pooler=name) for name in ("topk", "sag", "asap")},
    **{name: partial(_attpool, pooler=name, num_clusters=5) for name in ("diffpool", "mincut", "dmon")},
    "subgattpool": _subgattpool,
    "subgattpool to one cluster": partial(
        _subgattpool, num_clusters=[3, 1], input_layers=1, batch_norm=True, chords=True
    ),
    "subgattpool ablated": partial(_subgattpool, subgraph_attention=False, level_attention=False),
    "gcn": partial(GCN, hidden=8),
    "gin": partial(GIN, hidden=8),
    "gin with a normalised readout": partial(GIN, hidden=8, normalize_readout=True),
}
