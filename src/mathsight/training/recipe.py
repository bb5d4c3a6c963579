"""A recipe: the TOML file that says what to train, on what, and for how long."""

import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from mathsight.errors import DataError
from mathsight.labels import read_text
from mathsight.training.architecture import Architecture

_STRICT = ConfigDict(extra="forbid")
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(gt=0)]
Positive = Annotated[float, Field(gt=0)]


@with_config(_STRICT)
@dataclass(frozen=True)
class Data:
    """A prepared set, or a folder of images with a `labels.tsv`, and how often to draw from it."""

    path: Path
    weight: Positive = 1.0
    rough: Share = 0.3


@with_config(_STRICT)
@dataclass(frozen=True)
class Recipe:
    """The fields are described in docs/training.md."""

    output: Path
    data: Annotated[list[Data], Field(min_length=1)]
    steps: Count
    minutes: Positive = math.inf
    core_minutes: Positive = math.inf
    start: str | None = None
    architecture: Architecture | None = None
    objective: Literal["positions", "sampled"] = "positions"
    batch_pixels: Count = 800_000
    showings: Count = 1
    learning_rate: Positive = 2e-3
    weight_decay: Share = 0.05
    warmup_steps: Count = 100
    decay_share: Share = 0.4
    checkpoint_steps: Count = 250
    seed: int = 0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    quantise: bool = True
    workers: Annotated[int, Field(ge=0)] = 0

    def left(self, step: int, seconds: float, core_seconds: float) -> float:
        """The share of the run that remains, by whichever of its limits is nearest."""
        spent = (
            step / self.steps,
            seconds / 60 / self.minutes,
            core_seconds / 60 / self.core_minutes,
        )
        return max(1 - max(spent), 0)

    def rate_at(self, step: int, left: float) -> float:
        """The learning rate rises, stays flat so that a run can be extended, and falls to zero."""
        falling = left / max(self.decay_share, 1 / self.steps)
        return self.learning_rate * min((step + 1) / self.warmup_steps, 1, falling)


def load_recipe(path: Path) -> Recipe:
    """Read and check a recipe. Its paths are relative to the working directory."""
    try:
        return TypeAdapter(Recipe).validate_python(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{path}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise DataError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
