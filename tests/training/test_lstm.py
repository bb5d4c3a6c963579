import pytest
import torch

from mathsight.training.lstm import PeepholeLstm, _Recurrence


def test_gradients_match_finite_differences():
    torch.manual_seed(0)
    lstm = PeepholeLstm(2, 3, 2, peepholes=True).double()
    names = [name for name, _ in lstm.named_parameters()]
    shapes = [(4, 2, 2), (2, 2, 3), (2, 2, 3), *(p.shape for p in lstm.parameters())]

    def run(x, h, c, *weights):
        return torch.func.functional_call(lstm, dict(zip(names, weights, strict=True)), (x, (h, c)))

    values = [torch.randn(shape, dtype=torch.double, requires_grad=True) for shape in shapes]
    assert torch.autograd.gradcheck(run, values)


@pytest.mark.parametrize(("gate", "expected"), [(0, 0.2311), (1, 0.4621), (2, 0.2311)])
def test_only_the_output_gate_peeps_at_the_new_cell_state(gate, expected):
    lstm = PeepholeLstm(1, 1, 1, peepholes=True)
    with torch.no_grad():
        for parameter in lstm.parameters():
            parameter.zero_()
        # The candidate is 1 and the old state 0, so the new state is the input gate's 0.5.
        lstm.input.bias[3] = 20
        lstm.peep[0, gate] = 40
        output, cell = lstm(torch.zeros(1, 1, 1))
    assert cell.item() == pytest.approx(0.5)
    assert output.item() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("width", "reverse"), [(16, True), (128, False)])
def test_the_gpu_kernels_agree_with_the_loop(width, reverse):
    kernels = pytest.importorskip("mathsight.training.lstm_cuda")
    torch.manual_seed(0)
    shapes = [(3, 18, 4 * width), (4 * width, width), (3 * width,), (18, width), (18, width)]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    values = [(torch.randn(shape, device=device) / 4).requires_grad_() for shape in shapes]
    pulls = torch.randn(3, 18, width, device=device), torch.randn(18, width, device=device)
    results = []
    for recurrence in (kernels.Recurrence, _Recurrence):
        outputs = recurrence.apply(*values, reverse)
        results.append([*outputs, *torch.autograd.grad(outputs, values, pulls)])
    # A GPU multiplies single-precision matrices with ten bits of mantissa.
    slack = 0.05 if device == "cuda" else 1e-4
    torch.testing.assert_close(*results, atol=slack, rtol=slack)
