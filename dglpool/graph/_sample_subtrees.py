import dgl
from torch import Tensor

from dglpool import ops
from dglpool.graph._convert import check_graph, edge_list_of
from dglpool.ops._registry import uncompiled


@uncompiled
def sample_subtrees(
    graph: dgl.DGLGraph, max_size: int = 3, num_samples: int = 12, *, seed: int | Tensor | None = None
) -> Tensor:
    """:func:`dglpool.ops.sample_subtrees` for any DGLGraph.

    A path steps from a node to those that send it messages. Self-loops and repeated edges are ignored.

    Returns
    -------
    Tensor
        int64 node ids of shape ``(N, num_samples, max_size)`` on the graph's device, padded with -1.
    """
    check_graph(graph)
    neighbors = edge_list_of(graph, graph.device).neighbors()
    return ops.sample_subtrees(neighbors.indptr, neighbors.indices, max_size, num_samples, seed=seed)
