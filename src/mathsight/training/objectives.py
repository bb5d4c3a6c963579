"""The two ways to learn where to look: from known positions, or by sampling as in the paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mathsight.imaging.scaling import CELL
from mathsight.training.batches import Batch
from mathsight.training.decoder import Decoder, Memory, Trail, features_at, place_of

type Scores = dict[str, Tensor]
"""The `loss`, and other figures to plot."""

ATTENTION_WEIGHT, BOX_WEIGHT = 0.5, 0.2
# Xu et al. (2015), "Show, Attend and Tell".
REWARD_WEIGHT, ENTROPY_WEIGHT, BASELINE_DECAY, EXPECTATION_SHARE = 0.1, 0.002, 0.9, 0.5


def _shifted(steps: Tensor) -> Tensor:
    """Each step's predecessor, and zero before the first."""
    return torch.cat([torch.zeros_like(steps[:, :1]), steps[:, :-1]], 1)


def _anchors(places: Tensor, steps: Tensor) -> Tensor:
    """The places read at `steps`, where `places` starts with the corner that step -1 stands for."""
    return places.gather(1, (steps + 1)[..., None].expand(-1, -1, 2))


def supervised(decoder: Decoder, memory: Memory, batch: Batch) -> Scores:
    """Follow the true positions, all steps at once."""
    assert batch.places is not None and batch.boxes is not None
    cells = batch.places[..., 0] * memory.features.shape[2] + batch.places[..., 1]
    context = features_at(memory, cells)
    last = _shifted(batch.places)
    anchor = _anchors(last, batch.anchors)
    trail = Trail(
        _shifted(batch.tokens), batch.openers, _shifted(context), last, _shifted(last), anchor
    )
    output, _ = decoder.advance(trail, None)
    attention, summary = decoder.attend(
        memory, trail, output, decoder.footprint(memory, trail).cumsum(1)
    )

    weights = batch.real.flatten()[batch.named] / batch.real.sum()

    def real(steps: Tensor) -> Tensor:
        return steps.flatten(0, 1).index_select(0, batch.named)

    places, tokens = real(batch.places), real(batch.tokens)
    logits, boxes = decoder.emit(
        real(summary), real(context), places - real(last), places - real(anchor)
    )
    looking = -(real(attention.gather(2, cells[..., None]))[:, 0] * weights).sum()
    naming = (functional.cross_entropy(logits, tokens, reduction="none") * weights).sum()
    reach = (real(batch.boxes) / CELL - places.flip(-1).repeat(1, 2)).asinh()
    boxing = ((boxes - reach).abs().mean(-1) * decoder.draws[tokens] * weights).sum()
    return {
        "loss": naming + ATTENTION_WEIGHT * looking + BOX_WEIGHT * boxing,
        "token_loss": naming,
        "attention_loss": looking,
        "box_loss": boxing,
        "token_error": ((logits.argmax(-1) != tokens) * weights).sum(),
    }


class Sampled(nn.Module):
    """Follow the model's own attention, one step at a time.

    Hard attention samples a cell and is rewarded by how well the tokens are then predicted,
    against a moving baseline. Soft attention reads the expected features and needs no reward.
    """

    baseline: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("baseline", torch.zeros(()))

    def forward(self, decoder: Decoder, memory: Memory, batch: Batch) -> Scores:
        """Unroll the decoder over the batch's tokens."""
        size, device = len(batch.tokens), batch.tokens.device
        soft = decoder.architecture.attention == "soft"
        sampling = torch.rand(size, 1, 1, device=device) >= (1 if soft else EXPECTATION_SHARE)
        flat = memory.features.flatten(1, 2)
        places = torch.zeros(size, 1, 2, dtype=torch.long, device=device)
        context, visited = torch.zeros_like(flat[:, :1]), torch.zeros((), device=device)
        previous, state, steps = _shifted(batch.tokens), None, []
        for t in range(batch.tokens.shape[1]):
            now = slice(t, t + 1)
            anchor = _anchors(places, batch.anchors[:, now])
            before = places[:, max(t - 1, 0), None]
            trail = Trail(
                previous[:, now], batch.openers[:, now], context, places[:, now], before, anchor
            )
            output, cell_state = decoder.advance(trail, state)
            state = output.transpose(0, 1), cell_state
            visited = visited + decoder.footprint(memory, trail)
            attention, summary = decoder.attend(memory, trail, output, visited)
            chances = attention.exp()
            drawn = torch.multinomial(chances[:, 0], 1)
            cell = torch.where(sampling[..., 0], drawn, attention.argmax(-1))
            context = torch.where(sampling, features_at(memory, cell), chances @ flat)
            place = place_of(memory, cell)
            places = torch.cat([places, place], 1)
            chosen, entropy = (
                attention.gather(2, cell[..., None])[..., 0],
                -(chances * attention).sum(-1),
            )
            steps.append((summary, context, place - trail.place, place - anchor, chosen, entropy))
        *seen, chosen, entropy = (torch.cat(parts, 1) for parts in zip(*steps, strict=True))
        logits, _ = decoder.emit(*seen)

        real = batch.real
        surprise = functional.cross_entropy(logits.transpose(1, 2), batch.tokens, reduction="none")
        naming = surprise[real].mean()
        reward = -surprise.detach()
        self.baseline.lerp_(-naming.detach(), 1 - BASELINE_DECAY)
        gain = REWARD_WEIGHT * (reward - self.baseline) * chosen + ENTROPY_WEIGHT * entropy
        return {
            "loss": naming - (gain * sampling[..., 0])[real].mean(),
            "token_loss": naming,
            "token_error": (logits.argmax(-1) != batch.tokens)[real].float().mean(),
        }
