import math
from collections.abc import Sequence

from dglpool.nn._select import exact_ratio
from dglpool.ops._arguments import checked_count


def cluster_counts(num_clusters: int | Sequence[int] | None, poolings: int, ratio: float) -> list[int]:
    """The size of each pooled level, from the first one's or from all of them."""
    if not isinstance(num_clusters, Sequence):
        counts = [checked_count("num_clusters", num_clusters)]
        while len(counts) < poolings:
            counts.append(math.ceil(counts[-1] * exact_ratio(ratio)))
        return counts[:poolings]
    if len(num_clusters) != poolings:
        raise ValueError(
            f"num_clusters needs {poolings} sizes, one for each level after the first, but got {num_clusters!r}."
        )
    return [checked_count("num_clusters", count) for count in num_clusters]
