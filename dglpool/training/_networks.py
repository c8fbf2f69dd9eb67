"""From settings and data to a network."""

import math
from typing import Any

import numpy as np
from torch import nn

from dglpool._presets import MODELS
from dglpool.data._targets import Target
from dglpool.models._attpool_net import CLUSTER_POOLERS
from dglpool.models._clusters import cluster_counts
from dglpool.nn._select import exact_ratio
from dglpool.ops._arguments import checked_count
from dglpool.training._settings import Settings, network_class, network_defaults

# Dense levels cost the square of this, so clusters sized by the median graph stop here.
_MOST_CLUSTERS = 64


def complete_options(settings: Settings, sizes: np.ndarray, targets: list[Target]) -> dict[str, Any]:
    """Every keyword of the network, so that a saved model does not depend on later defaults."""
    if settings.model not in MODELS:
        return {}
    options = {**network_defaults(settings.model), **settings.options, **MODELS[settings.model].fixed}
    if "average" in options and (len(targets) > 1 or not targets[0].classes):
        options["average"] = "outputs"
    if (settings.model == "subgattpool" or settings.model in CLUSTER_POOLERS) and options["num_clusters"] is None:
        recipe = settings.recipe
        share = recipe.cluster_share or exact_ratio(options["ratio"])
        largest = recipe.cluster_basis == "largest"
        first = max(math.ceil(share * int(sizes.max() if largest else np.median(sizes))), 2)
        poolings = checked_count("levels", 3 if options["levels"] is None else options["levels"]) - 1
        counts = cluster_counts(first if largest else min(first, _MOST_CLUSTERS), poolings, options["ratio"])
        options["num_clusters"] = [*counts[:-1], 1] if recipe.ends_in_one_cluster and poolings > 1 else counts
    return options


def build_network(settings: Settings, in_feats: int, targets: list[Target]) -> nn.Module:
    return network_class(settings.model)(in_feats, sum(target.width for target in targets), **settings.options)
