"""Model names and their presets. Plain data, so that ``--help`` can list them without importing torch."""

from typing import Any, NamedTuple

DEFAULT_MODEL = "attpool-local"
PRESETS = ("tuned", "authors", "paper")
METRICS = ("accuracy", "roc_auc", "rmse", "mae", "loss")


class Preset(NamedTuple):
    options: dict[str, Any]
    features: tuple[str, ...] = ("labels", "attributes", "degree")  # Those that the data has; else a constant.
    epochs: int = 100
    batch_size: int = 32
    lr: float = 0.001
    # The second level's clusters: this share of the median or the largest training graph, by default `ratio`.
    cluster_basis: str = "median"
    cluster_share: float | None = None
    ends_in_one_cluster: bool = False


class Recipe(NamedTuple):
    network: str
    fixed: dict[str, Any]
    presets: dict[str, Preset]


def _as_in_attpool(**options: Any) -> Preset:
    return Preset(options, ("labels",), epochs=500, batch_size=20)


def _as_in_subgattpool(**options: Any) -> Preset:
    return Preset(options, ("labels", "degree"), epochs=300, cluster_basis="largest")


_ATTPOOL = {
    # Without the two normalisations, values on graphs with hubs grow by orders of magnitude from level to level.
    "tuned": Preset(
        {"readout": "sum", "first_conv": "gin", "levels": 3, "normalize_output": True, "normalize_readout": True},
        lr=0.0003,
    ),
    "authors": _as_in_attpool(),
    "paper": _as_in_attpool(rounding="floor", assignment="softmax", readout="sum", activation="relu"),
}
_SUBGATTPOOL = {
    "tuned": Preset({"hidden": 64, "input_layers": 2, "batch_norm": True, "normalize_adjacency": True, "chords": True}),
    "authors": _as_in_subgattpool(
        input_layers=1,
        subgatt_layers=2,
        outer_activation=False,
        embed_layers=2,
        assign_layers=3,
        normalize_adjacency=True,
        scale_shift=True,
    )._replace(cluster_share=0.75, ends_in_one_cluster=True),
    "paper": _as_in_subgattpool(),
}
_GCN = {"tuned": Preset({"readout": "sum"}), "authors": _as_in_attpool(), "paper": _as_in_attpool(readout="sum")}
_GIN = {"tuned": Preset({"normalize_readout": True})}

MODELS = {
    "attpool-local": Recipe("AttPoolNet", {"attention": "local", "pooler": "attpool"}, _ATTPOOL),
    "attpool-global": Recipe("AttPoolNet", {"attention": "global", "pooler": "attpool"}, _ATTPOOL),
    "subgattpool": Recipe("SubGattPoolNet", {}, _SUBGATTPOOL),
    "gcn": Recipe("GCN", {}, _GCN),
    "gin": Recipe("GIN", {}, _GIN),
    **{
        name: Recipe("AttPoolNet", {"pooler": name}, _ATTPOOL)
        for name in ("topk", "sag", "asap", "diffpool", "mincut", "dmon")
    },
}
