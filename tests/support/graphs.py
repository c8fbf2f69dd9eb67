"""Named awkward graphs, and random ones."""

import dgl
import torch


def graph(nodes, *edges):
    sources, targets = torch.tensor(edges, dtype=torch.int64).view(-1, 2).T
    return dgl.graph((sources, targets), num_nodes=nodes)


def undirected(nodes, *edges):
    return graph(nodes, *edges, *((v, u) for u, v in edges))


def path(nodes):
    ids = torch.arange(nodes)
    return dgl.graph((torch.cat([ids[:-1], ids[1:]]), torch.cat([ids[1:], ids[:-1]])), num_nodes=nodes)


def star(leaves):
    return undirected(leaves + 1, *((0, leaf + 1) for leaf in range(leaves)))


def paths(*sizes):
    return dgl.batch([path(size) for size in sizes])


def random_batch(*sizes, directed=False):
    """Simple graphs, each with a spanning path."""
    graphs = []
    for size in sizes:
        mask = (torch.rand(size, size) < 2 / size) | torch.diag(torch.ones(size - 1), 1).bool()
        mask = (mask if directed else mask | mask.T).fill_diagonal_(False)
        graphs.append(dgl.graph(mask.nonzero(as_tuple=True), num_nodes=size))
    return dgl.batch(graphs)


def adjacency_of(graph, weights=None):
    """Dense, with an edge from u to v at [v, u]."""
    sources, targets = (ends.long() for ends in graph.edges())
    weights = torch.ones(len(sources), dtype=torch.float64) if weights is None else weights.cpu()
    return weights.new_zeros(graph.num_nodes(), graph.num_nodes()).index_put(
        (targets, sources), weights, accumulate=True
    )


def features(graph, width, device="cpu"):
    return torch.randn(graph.num_nodes(), width, dtype=torch.float64).to(device).requires_grad_()


AWKWARD = {
    "empty in the middle": lambda: paths(2, 0, 3),
    "empty first and last": lambda: paths(0, 4, 0),
    "only empty": lambda: paths(0),
    "one node": lambda: graph(1),
    "no edges": lambda: graph(3),
    "isolated node": lambda: undirected(4, (0, 1), (1, 2)),
    "directed chain": lambda: graph(4, (0, 1), (1, 2), (2, 3)),
    "loops and repeats": lambda: dgl.batch([undirected(4, (0, 0), (0, 1), (0, 1), (2, 3)), graph(1, (0, 0))]),
    "star": lambda: star(40),
}
