"""A training run: the network, its optimisers and its running average, and one step of learning."""

import copy
import time
from dataclasses import asdict
from pathlib import Path

import torch
from torch import distributed, nn

from mathsight.errors import DataError, ModelError
from mathsight.training import objectives
from mathsight.training.architecture import Architecture
from mathsight.training.batches import Batch
from mathsight.training.muon import Muon
from mathsight.training.network import Network
from mathsight.training.recipe import Recipe

CHECKPOINT_FORMAT = 1
_AVERAGE_STEPS, _AVERAGE_MEMORY = 5, 250


class Run(nn.Module):
    """Everything that a checkpoint holds."""

    def __init__(self, network: Network, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        self.network, self.recipe, self.device = network, recipe, device
        self.average = copy.deepcopy(network).requires_grad_(False)
        self.sampled = objectives.Sampled()
        self.to(device)
        halved = (
            _has_bfloat16(device) if recipe.precision == "auto" else recipe.precision == "bfloat16"
        )
        self.dtype = torch.bfloat16 if halved else torch.float32
        self.step = self.samples = 0
        self.seconds = self.core_seconds = 0.0
        self._clocks = time.monotonic(), time.process_time()
        matrices = network.matrices()
        others = [
            p for p in network.parameters() if p.requires_grad and not any(p is m for m in matrices)
        ]
        self.optimizers = [
            Muon(matrices, recipe.weight_decay, self.dtype),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]

    @property
    def left(self) -> float:
        """The share of the recipe's steps or minutes that remains."""
        return self.recipe.left(self.step, self.seconds, self.core_seconds)

    @property
    def finished(self) -> bool:
        """Whether they are used up."""
        return not self.left

    @property
    def rate(self) -> float:
        """The learning rate of the next step."""
        return self.recipe.rate_at(self.step, self.left)

    def score(self, batch: Batch) -> objectives.Scores:
        """The loss on one batch."""
        network = self.network
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            memory = network.decoder.remember(network.encoder(batch.pixels))
            guided = (
                self.recipe.objective == "positions" and network.architecture.attention == "hard"
            )
            objective = (
                objectives.supervised if guided and batch.places is not None else self.sampled
            )
            scores: objectives.Scores = objective(network.decoder, memory, batch)
            if batch.crops is not None:
                scores["gauge_loss"] = (network.gauge(batch.crops) - batch.scales).abs().mean()
                scores["loss"] = scores["loss"] + 0.2 * scores["gauge_loss"]
        return scores

    def learn(self, batch: Batch) -> objectives.Scores:
        """Take one step."""
        scores = self.score(batch.to(self.device))
        self.network.zero_grad()
        scores["loss"].backward()  # type: ignore[no-untyped-call]
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        spent = [now - then for now, then in zip(self._clocks, before, strict=True)]
        processes, samples, seconds, core_seconds = _share_gradients(
            self.network, [1, len(batch.images), *spent]
        )
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = self.rate
            optimizer.step()
        self.step += 1
        self.samples += int(samples)
        self.seconds += seconds / processes
        self.core_seconds += core_seconds
        if self.step % _AVERAGE_STEPS == 0 or self.finished:
            share = min(_AVERAGE_STEPS / min(_AVERAGE_MEMORY, self.step / 10), 1)
            for mean, value in zip(
                *(n.state_dict().values() for n in (self.average, self.network)), strict=True
            ):
                if mean.is_floating_point():
                    mean.lerp_(value, share)
        return scores

    def save(self, path: Path) -> None:
        """Write a checkpoint so that a kill leaves the old one or the new one, whole."""
        if not nn.utils.get_total_norm(self.network.parameters()).isfinite():
            raise DataError(f"training diverged by step {self.step}; lower the learning rate")
        state = {
            "format": CHECKPOINT_FORMAT,
            "architecture": asdict(self.network.architecture),
            "vocabulary": self.network.vocabulary,
            "weights": self.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "step": self.step,
            "samples": self.samples,
            "seconds": self.seconds,
            "core_seconds": self.core_seconds,
        }
        torch.save(state, partial := path.with_suffix(".partial"))
        partial.replace(path)

    @classmethod
    def load(cls, path: Path, recipe: Recipe, device: torch.device) -> Run:
        """Go on from a checkpoint."""
        state = torch.load(path, map_location=device, weights_only=True)
        if state["format"] > CHECKPOINT_FORMAT:
            raise ModelError(f"{path}: written by a newer mathsight; upgrade to use it")
        run = cls(
            Network(Architecture(**state["architecture"]), state["vocabulary"]), recipe, device
        )
        run.load_state_dict(state["weights"])
        for optimizer, saved in zip(run.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        run.step, run.samples = state["step"], state["samples"]
        run.seconds, run.core_seconds = state.get("seconds", 0.0), state.get("core_seconds", 0.0)
        return run


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))


def _share_gradients(network: Network, counts: list[float]) -> list[float]:
    """Average the gradients of all processes, and total their counts."""
    if not distributed.is_initialized():
        return counts
    parameters = [p for p in network.parameters() if p.requires_grad]
    gradients = [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters]
    flat = torch.cat([*gradients, gradients[0].new_tensor(counts)])
    distributed.all_reduce(flat)
    *parts, _ = torch.split(
        flat / distributed.get_world_size(), [*map(len, gradients), len(counts)]
    )
    for parameter, part in zip(parameters, parts, strict=True):
        parameter.grad = part.view_as(parameter)
    return flat[-len(counts) :].tolist()
