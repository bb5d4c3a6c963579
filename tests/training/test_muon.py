import copy

import torch

from mathsight.training.muon import Muon


def test_it_goes_on_from_pytorchs_muon_as_that_would():
    torch.manual_seed(0)
    theirs = [torch.randn(shape, requires_grad=True) for shape in ((40, 64), (64, 32))]
    reference = torch.optim.Muon(theirs, 0.01, 0.05, adjust_lr_fn="match_rms_adamw")
    for matrix in theirs:
        matrix.grad = torch.randn_like(matrix)
    reference.step()
    before = [matrix.detach().clone() for matrix in theirs]
    ours = [matrix.clone().requires_grad_() for matrix in before]
    muon = Muon(ours, 0.05, torch.float32)
    muon.load_state_dict(copy.deepcopy(reference.state_dict()))

    for one, other in zip(ours, theirs, strict=True):
        one.grad = other.grad = torch.randn_like(one)
    muon.step()
    reference.step()
    for one, other, start in zip(ours, theirs, before, strict=True):
        assert (one - other).norm() < 0.05 * (other - start).norm()
