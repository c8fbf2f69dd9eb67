"""Where a graph's nodes go on the page."""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path

_KAMADA_KAWAI_NODES, _LANDMARKS = 150, 100


def layout(num_nodes: int, edges: np.ndarray) -> np.ndarray:
    """(nodes, 2) positions, with the connected components side by side, largest first."""
    graph = nx.empty_graph(num_nodes)
    graph.add_edges_from(edges[edges[:, 0] != edges[:, 1]].tolist())
    positions, corner, row_height = np.zeros((num_nodes, 2)), np.zeros(2), 0.0
    components = sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True)
    page_width = 1.1 * np.sqrt(sum((np.sqrt(len(nodes)) + 0.5) ** 2 for nodes in components))
    for nodes in components:
        points = _component_layout(nx.convert_node_labels_to_integers(graph.subgraph(nodes), ordering="sorted"))
        points -= points.min(0)
        points *= np.sqrt(len(nodes) - 1) / max(points.max(), 1e-9)
        if corner[0] + points[:, 0].max() > page_width:
            corner, row_height = np.array([0, corner[1] + row_height]), 0.0
        positions[nodes] = corner + points
        corner[0] += points[:, 0].max() + 1
        row_height = max(row_height, points[:, 1].max() + 1)
    return positions * (1, -1)


def _component_layout(graph: nx.Graph) -> np.ndarray:
    if len(graph) <= 2:
        return np.eye(len(graph), 2)
    start = _by_landmarks(graph)
    if len(graph) > _KAMADA_KAWAI_NODES:
        return start
    places = nx.kamada_kawai_layout(graph, pos=dict(enumerate(nx.rescale_layout(start))))
    return np.array([places[node] for node in range(len(graph))])


def _by_landmarks(graph: nx.Graph) -> np.ndarray:
    """Pivot MDS (Brandes and Pich, 2006), which is linear in the graph's size where force layouts are quadratic."""
    random, count = np.random.default_rng(0), len(graph)
    adjacency = nx.to_scipy_sparse_array(graph, range(count))
    adjacency.indices, adjacency.indptr = adjacency.indices.astype(np.int32), adjacency.indptr.astype(np.int32)
    squares = shortest_path(adjacency, unweighted=True, indices=random.permutation(count)[:_LANDMARKS]).T ** 2
    squares -= squares.mean(0)
    squares -= squares.mean(1, keepdims=True)
    points = np.linalg.svd(squares, full_matrices=False)[0][:, :2]
    # Leaves of one hub have the same distances, so each such crowd is spread over a disc with room for it.
    _, crowd, sizes = np.unique((points / np.ptp(points) * 60).round(), axis=0, return_inverse=True, return_counts=True)
    radii = 0.4 * np.ptp(points) * np.sqrt((sizes[crowd.ravel()] - 0.9) / count * random.random(count))
    angles = 2 * np.pi * random.random(count)
    return points + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
