import torch

from dglpool.nn import InterLevelAttention, IntraLevelAttention
from tests.support import layer_twins
from tests.support.graphs import adjacency_of, features, paths, random_batch


def test_intra_level_attention_matches_the_equation(device):
    batch, layer = random_batch(5, 8, directed=True), IntraLevelAttention(4).double()

    def twin(feat, weights):
        matrix = adjacency_of(batch, weights)
        return torch.stack(
            [layer_twins.intra_level(layer, matrix[ids][:, ids], feat[ids]) for ids in torch.arange(13).split([5, 8])]
        )

    inputs = [features(batch, 4), torch.rand(batch.num_edges()).double()]
    layer_twins.assert_matches(layer, lambda *values: layer(batch, *values), twin, inputs, device)


def test_an_empty_graph_reads_zero(device):
    out = IntraLevelAttention(4).to(device)(paths(0, 2, 0, 3, 0), torch.ones(5, 4, device=device))
    torch.testing.assert_close(out.cpu(), torch.tensor([0.0, 1, 0, 1, 0])[:, None].expand(5, 4))


def test_inter_level_attention_mixes_by_softmax():
    layer = InterLevelAttention(2)
    layer.load_state_dict({"weight": torch.tensor([3.0, 1.0]).log()})
    torch.testing.assert_close(layer(torch.eye(2)[None]), torch.tensor([[0.75, 0.25]]))
