"""The clique dataset of SubGattPool's Appendix A, the built-in default."""

from itertools import combinations

import numpy as np
import pandas as pd

from dglpool.data._dataset import Source
from dglpool.data._graphs import Graphs

NAME = "cliques"
_PAIRS = np.array(list(combinations(range(4), 2)))


def make_cliques(count: int = 1000, seed: int = 0) -> Source:
    """Two communities of four nodes and one bridge. In half of the graphs one community is a clique.

    Those have 6 + 4 edges and the others 5 + 5, so that counting edges does not tell the classes apart.
    """
    random = np.random.default_rng(seed)
    has_clique = np.arange(count) % 2 == 0
    graphs = []
    for clique in has_clique:
        first, second = (random.permutation(_PAIRS)[:edges] for edges in ((6, 4) if clique else (5, 5)))
        bridge = random.integers(4, size=(1, 2)) + np.array([0, 4])
        edges = random.permutation(8)[np.concatenate([first, second + 4, bridge])]
        graphs.append(np.concatenate([edges, edges[:, ::-1]]))
    sources, targets = np.concatenate(graphs).T
    labels = pd.DataFrame({"label": np.where(has_clique, 1, -1)})
    return Source(NAME, Graphs(np.full(count, 8), np.full(count, 22), sources, targets), labels, ["label"])
