import pytest
import torch

from otherwords.learn.layers.recurrent import BiEncoder


@pytest.mark.parametrize(("rows", "layers"), [(1, 1), (5, 2), (40, 1), (40, 2)])
def test_a_batch_is_encoded_as_torch_encodes_each_row_alone(rows, layers):
    torch.manual_seed(rows)
    encoder = BiEncoder(6, 4, layers, 0.0, False)
    vectors, lengths = torch.randn(rows, 9, 6, requires_grad=True), torch.randint(1, 10, (rows,))
    states, (hidden, cell) = encoder(vectors, lengths)

    total = 0
    for row, length in enumerate(lengths):
        alone = vectors[row, :length]
        for depth, layer in enumerate(encoder.layers):
            alone, (h, c) = layer(alone)
            torch.testing.assert_close(hidden[row, depth], h.flatten())
            torch.testing.assert_close(cell[row, depth], c.flatten())
            total += h.sum() + c.square().sum()
        torch.testing.assert_close(states[row, :length], alone)
        assert not states[row, length:].any()
        total += alone.square().sum()

    wanted = [vectors, *encoder.parameters()]
    together = hidden.sum() + cell.square().sum() + states.square().sum()
    torch.testing.assert_close(
        torch.autograd.grad(together, wanted),
        torch.autograd.grad(total, wanted),
        atol=1e-4,
        rtol=1e-4,
    )
