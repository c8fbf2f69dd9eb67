"""A slow, dense twin for each op, with the same arguments. They share no code with the package."""

from itertools import combinations, pairwise

import torch
from torch.nn import functional


def rows_of(indptr):
    return torch.repeat_interleave(indptr.diff())


def dense(weights, indptr, indices, columns):
    return weights.new_zeros(len(indptr) - 1, columns).index_put((rows_of(indptr), indices), weights, accumulate=True)


def compress(mask):
    return functional.pad(mask.sum(1).cumsum(0), (1, 0)), mask.nonzero()[:, 1].contiguous()


def parts(values, offsets):
    return values.split(offsets.diff().tolist())


def paths_from(neighbors, root, max_size):
    found = [(root,)]
    for path in found:
        if len(path) < max_size:
            found += [(*path, node) for node in neighbors[path[-1]] if node not in path]
    return sorted(path + (-1,) * (max_size - len(path)) for path in found)


def segment_softmax(values, offsets):
    return torch.cat([part.softmax(0) for part in parts(values, offsets)])


def segment_topk(scores, offsets, k, best_first):
    values, kept = scores.tolist(), []
    for (begin, end), count in zip(pairwise(offsets.tolist()), k.expand(len(offsets) - 1).tolist(), strict=True):
        best = sorted(range(begin, end), key=lambda i: (1, 0) if values[i] != values[i] else (0, -values[i]))[:count]
        kept.append(best if best_first else sorted(best))
    return torch.tensor(sum(kept, []), dtype=torch.int64), torch.tensor([0, *map(len, kept)]).cumsum(0)


def segment_sum(values, offsets, mean):
    return torch.stack([part.sum(0) / (max(len(part), 1) if mean else 1) for part in parts(values, offsets)])


def segment_broadcast(values, offsets, num_rows, mean):
    return (values / offsets.diff().clamp(min=1)[:, None] if mean else values)[rows_of(offsets)]


def segment_outer(left, right, offsets):
    return torch.stack([a.T @ b for a, b in zip(parts(left, offsets), parts(right, offsets), strict=True)])


def segment_matmul(values, matrices, offsets, transposed):
    return torch.cat([a @ (b.T if transposed else b) for a, b in zip(parts(values, offsets), matrices, strict=True)])


def aggregate(values, indptr, indices, weights, symmetric):
    return dense(weights, indptr, indices, len(values)) @ values


def aggregate_transposed(values, indptr, indices, weights, num_columns):
    return dense(weights, indptr, indices, num_columns).T @ values


def edge_dot(by_row, by_column, indptr, indices):
    return (by_row @ by_column.T)[rows_of(indptr), indices]


def normalize(weights, indptr, indices, num_columns, both_sides):
    sums = dense(weights, indptr, indices, num_columns).sum(1 if both_sides else 0)
    usable = sums > torch.finfo(sums.dtype).tiny ** 0.5
    factors = sums.where(usable, 1) ** (-0.5 if both_sides else -1) * usable
    return weights * factors[indices] * (factors[rows_of(indptr)] if both_sides else 1), factors.detach()


def take_rows(indptr, indices, rows, induced):
    place, starts, columns = {row: i for i, row in enumerate(rows.tolist())}, indptr.tolist(), indices.tolist()
    taken = [
        [e for e in range(starts[row], starts[row + 1]) if not induced or columns[e] in place] for row in rows.tolist()
    ]
    entries = [entry for row in taken for entry in row]
    new_columns = [place[columns[e]] if induced else columns[e] for e in entries]
    return torch.tensor([0, *map(len, taken)]).cumsum(0), torch.tensor(new_columns).long(), torch.tensor(entries).long()


def local_attention(scores, indptr, indices, weights, scale_by_degree, symmetric):
    matrix = dense(weights, indptr, indices, len(scores))
    looped, totals = matrix.diagonal() > 0, matrix @ scores.exp()
    attention = (
        looped * scores.exp() / totals.where(looped, 1) * (matrix.sum(1) * matrix.diagonal() if scale_by_degree else 1)
    )
    return attention, attention.detach().log()


def coarsen(s_weights, s_indptr, s_indices, weights, indptr, indices, offsets, pooled_offsets, symmetric):
    def product(s_values, values):
        assignment = dense(s_values, s_indptr, s_indices, len(indptr) - 1)
        return assignment @ dense(values, indptr, indices, len(indptr) - 1) @ assignment.T

    mask = product(torch.ones_like(s_weights), torch.ones_like(weights)) > 0
    return product(s_weights, weights)[mask], *compress(mask)


def sampled_product(*arguments):
    left, middle, right, (indptr, indices, columns) = (arguments[i : i + 3] for i in range(0, 12, 3))
    product = dense(*left, len(middle[1]) - 1) @ dense(*middle, columns) @ dense(*right, columns).T
    return product[rows_of(indptr), indices]


def neighbor_max(values, indptr, indices):
    return torch.stack([values[row].amax(0) if len(row) else values[0] * 0 for row in parts(indices, indptr)])


def project(vectors, values):
    return values @ vectors.t()


def subtree_attention(values, scores, subtrees, offsets, bias, dropout, negative_slope):
    present, slots = subtrees >= 0, torch.arange(subtrees.shape[1])
    raw = (scores[subtrees, slots] * present[..., None]).sum(1) + (0 if bias is None else bias)
    weights = segment_softmax(functional.leaky_relu(raw, negative_slope), offsets)
    used = weights if dropout is None else weights * dropout
    if values.dim() == 4:
        terms = (values[subtrees, slots] * present[..., None, None]).sum(1) * used[..., None]
    else:
        terms = (values[subtrees] * present[..., None])[:, None] * used[..., None, None]
    return segment_sum(terms, offsets, False), weights


def subtree_chords(subtrees, indptr, indices):
    edges = dense(torch.ones(len(indices)), indptr, indices, len(indptr) - 1)
    joined = functional.pad(edges + edges.T, (0, 1, 0, 1)) > 0
    pairs = [(a, b) for a, b in combinations(range(subtrees.shape[1]), 2) if b > a + 1]
    return torch.stack([joined[subtrees[:, a], subtrees[:, b]] for a, b in pairs], 1).float()


def list_subtrees(indptr, indices, max_size):
    neighbors = [row.tolist() for row in parts(indices, indptr)]
    found = [paths_from(neighbors, root, max_size) for root in range(len(neighbors))]
    return torch.tensor([path for paths in found for path in paths]), torch.tensor([0, *map(len, found)]).cumsum(0)


def gate_rows(values, scores, rows):
    return (values * scores.tanh()[:, None])[rows]


def unit_rows(values):
    return functional.normalize(values, dim=-1)
