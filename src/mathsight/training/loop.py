"""The training loop, on one process or on several under `torchrun`."""

import logging
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, distributed
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter

from mathsight.errors import DataError, SetupError
from mathsight.labels import LABELS_FILE
from mathsight.latex.tokens import VOCABULARY
from mathsight.preparation import hand_store
from mathsight.preparation.store import PreparedSet, opened
from mathsight.recognition.model import Manifest, Model, model_folder
from mathsight.training.architecture import Architecture
from mathsight.training.batches import Batch, Batches
from mathsight.training.export import export, restore
from mathsight.training.hands import HandSource
from mathsight.training.network import Network
from mathsight.training.pairs import PairSource
from mathsight.training.recipe import Data, Recipe
from mathsight.training.run import Run
from mathsight.training.samples import Source, TypesetSource

REPORT_STEPS = 20
_TYPICAL_IMAGES = 24
_log = logging.getLogger(__name__)


def train(recipe: Recipe, report: Callable[[int, dict[str, float]], None]) -> Path | None:
    """Train to the end of the recipe, resuming from its checkpoint if there is one.

    The first process reports, writes the files and returns the model folder.
    """
    device, rank = _join(recipe)
    checkpoint, folder = recipe.output / "checkpoint.pt", recipe.output / "model"
    if not checkpoint.exists() and folder.exists():
        raise DataError(f"{folder}: a model is already there; choose another output")
    torch.manual_seed(recipe.seed)
    run = Run.load(checkpoint, recipe, device) if checkpoint.exists() else _begin(recipe, device)
    network = run.network
    if recipe.architecture not in (None, network.architecture):
        raise DataError("the recipe's architecture is not that of the weights it goes on from")

    torch.manual_seed(hash((recipe.seed, rank, run.step)))
    sources = {_source(data, recipe): data.weight for data in recipe.data}
    seed = f"{recipe.seed}/{rank}/{run.step}"
    em = network.architecture.em
    batches = Batches(sources, network.vocabulary, em, recipe.batch_pixels, seed, recipe.showings)
    stream = _stream(batches, recipe.workers, device)
    curves = SummaryWriter(recipe.output / "curves", purge_step=run.step + 1) if rank == 0 else None

    recent: dict[str, list[Tensor]] = defaultdict(list)
    while not run.finished:
        scores = run.learn(next(stream))
        if not curves:
            continue
        for name, value in scores.items():
            recent[name].append(value.detach())
        if run.finished or run.step % recipe.checkpoint_steps == 0:
            run.save(checkpoint)
        if run.finished or run.step % REPORT_STEPS == 0:
            figures = {name: torch.stack(values).mean().item() for name, values in recent.items()}
            figures |= {"samples": run.samples, "learning_rate": run.rate}
            recent.clear()
            for name, figure in figures.items():
                curves.add_scalar(name, figure, run.step)
            report(run.step, figures)

    if distributed.is_initialized():
        distributed.destroy_process_group()
    if not curves:
        return None
    curves.close()
    typical = [next(stream).pixels[0].numpy() for _ in range(_TYPICAL_IMAGES * recipe.quantise)]
    by_hand = any(isinstance(source, HandSource) for source in sources) or bool(
        recipe.start and Manifest.load(model_folder(recipe.start)).handwriting
    )
    export(run.average, folder, run.samples, typical, by_hand)
    return folder


def _join(recipe: Recipe) -> tuple[torch.device, int]:
    """Find this process's device and rank, and meet the others if `torchrun` started it."""
    if recipe.device == "cuda" and not torch.cuda.is_available():
        raise SetupError("the recipe asks for CUDA, but PyTorch finds no such device")
    device = torch.device("cpu")
    if recipe.device != "cpu" and torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        torch.cuda.set_device(device)
    if not distributed.is_torchelastic_launched():
        return device, 0
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return device, distributed.get_rank()


def _stream(batches: Batches, workers: int, device: torch.device) -> Iterator[Batch]:
    # Forked workers share the sets; others would each get a copy.
    context = "fork" if workers and sys.platform == "linux" else None
    pinned = device.type == "cuda"
    return iter(
        DataLoader(
            batches, None, num_workers=workers, pin_memory=pinned, multiprocessing_context=context
        )
    )


def _begin(recipe: Recipe, device: torch.device) -> Run:
    if recipe.start is None:
        return Run(Network(recipe.architecture or Architecture(), VOCABULARY), recipe, device)
    folder = model_folder(recipe.start)
    run = Run(restore(folder, VOCABULARY, recipe.architecture), recipe, device)
    run.samples = Manifest.load(folder).samples
    return run


def _source(data: Data, recipe: Recipe) -> Source:
    if not (data.path / LABELS_FILE).exists():
        with opened(data.path) as (manifest, _):
            if manifest.get("kind") == hand_store.KIND:
                return HandSource(hand_store.HandSet.load(data.path), data.rough)
        return TypesetSource(PreparedSet.load(data.path), data.rough)
    source = PairSource(data.path, Model(model_folder(recipe.start or "printed")))
    for reason in source.skipped:
        _log.warning("skipped %s", reason)
    return source
