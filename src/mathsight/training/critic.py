"""The critic: a small network that learns from a model's mistakes which steps to distrust."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from mathsight.recognition.confidence import FACTS
from mathsight.recognition.model import Array
from mathsight.recognition.signs import MEASURES, NAMES, Signs
from mathsight.training.decoder import TokenTable

_WIDTH, _BATCH = 24, 128


class Lesson(NamedTuple):
    """One answer to learn from."""

    signs: Signs
    facts: Sequence[float]
    """Those of `evidence` that precede the critic's verdict."""
    slips: Array
    """For each step, whether the answer leaves its label there."""
    is_right: bool


class Critic(nn.Module):
    """Sums the risks of an answer's steps, and weighs that with the facts of the whole."""

    def __init__(self, vocabulary: list[str]) -> None:
        super().__init__()
        self.names = TokenTable(vocabulary, NAMES * _WIDTH, 0.0)
        self.measures = nn.Linear(MEASURES, _WIDTH)
        self.output = nn.Sequential(nn.ReLU(), nn.Dropout(0.1), nn.Linear(_WIDTH, 1))
        self.direct = nn.Linear(MEASURES, 1)
        # Start from the decoder's own doubt.
        self.direct.weight.data = 3 * torch.eye(1, MEASURES)
        nn.init.constant_(self.direct.bias, -1)
        self.weights = nn.Parameter(-torch.eye(FACTS + 2)[-1])

    def forward(self, names: Tensor, measures: Tensor, facts: Tensor) -> Tensor:
        risk = nn.functional.softplus(self.slips(names, measures)).sum(0, keepdim=True)
        return self.verdicts(facts[None], risk)

    def verdicts(self, facts: Tensor, risks: Tensor) -> Tensor:
        """The log-odds that each answer is right."""
        # A lone symbol has no neighbour to show its size or font.
        shortness = 4 * (-facts[:, 3:4]).exp()
        return torch.cat([facts, shortness, (risks[:, None] + 1e-5).log()], 1) @ self.weights

    def slips(self, names: Tensor, measures: Tensor) -> Tensor:
        """The log-odds of a slip at each step."""
        table = self.names().reshape(-1, _WIDTH)
        named = nn.functional.embedding(names * NAMES + torch.arange(NAMES), table).sum(1)
        odds: Tensor = self.output(named + self.measures(measures)) + self.direct(measures)
        return odds[:, 0]


def fit_critic(lessons: Sequence[Lesson], vocabulary: list[str], epochs: int = 3) -> Critic:
    """Train on where each answer slipped, and on whether the summed risk tells it is right."""
    torch.manual_seed(0)
    critic = Critic(vocabulary)
    # Most tokens are rare in mistakes, and decay leaves them with what their family has.
    own = critic.names.own.weight
    others = [p for p in critic.parameters() if p is not own]
    groups = [{"params": [own], "weight_decay": 1.0}, {"params": others, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, lr=0.01, eps=1e-4)
    orders = (torch.randperm(len(lessons)) for _ in range(epochs))
    batches = [batch for order in orders for batch in torch.split(order, _BATCH)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, len(batches))
    for batch in batches:
        signs, facts, slips, right = zip(*(lessons[number] for number in batch), strict=True)
        odds = critic.slips(*map(_joined, zip(*signs, strict=True)))
        owners = torch.repeat_interleave(torch.tensor([*map(len, slips)]))
        risks = torch.zeros(len(batch)).index_add(0, owners, nn.functional.softplus(odds))
        verdicts = critic.verdicts(torch.tensor(facts), risks)
        loss = cross_entropy(verdicts, torch.tensor(right).float(), reduction="sum")
        loss += cross_entropy(odds, _joined(slips).float(), reduction="sum")
        optimiser.zero_grad()
        torch.autograd.backward(loss / len(batch))
        optimiser.step()
        schedule.step()
    return critic.eval()


def _joined(arrays: Sequence[Array]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays))
