"""A model folder: three ONNX graphs and the manifest that says how to use them."""

import json
import os
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from mathsight.errors import ModelError
from mathsight.imaging.scaling import Pixels
from mathsight.latex.tokens import VOCABULARY

FORMAT = 3
SHIPPED = ("printed", "handwritten")
GRAPHS = ("gauge.onnx", "encoder.onnx", "decoder.onnx")
FAST_GRAPHS = {"encoder.onnx": "encoder.int8.onnx", "decoder.onnx": "decoder.int8.onnx"}
"""Copies that are run in place of the graphs, if the manifest says that there are any."""
_MANIFEST = "model.json"
_MODELS = Path(__file__).parent.parent / "models"

Array = NDArray[Any]


def model_folder(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model's name, or else the path itself."""
    return _MODELS / model if model in SHIPPED else Path(model)


@dataclass(frozen=True)
class Manifest:
    """The contents of `model.json`."""

    architecture: dict[str, Any]
    vocabulary: list[str]
    samples: int
    calibration: tuple[float, ...] = (0.0, 1.0, 0.0, 0.0)
    """Weights of the logistic model in `confidence`."""
    quantised: bool = False
    """Whether the folder has `FAST_GRAPHS`, as none of format 1 does."""
    handwriting: bool = False
    """Whether the model reads handwriting, as none before format 3 does."""
    hand_probe: tuple[float, ...] = ()
    """Weights with which a model of print tells that it was given handwriting."""
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        """Write `model.json`."""
        stored = asdict(self) | {"format": FORMAT}
        (folder / _MANIFEST).write_text(json.dumps(stored) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        """Read `model.json`, or raise `ModelError`."""
        try:
            stored = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
            if stored["format"] > FORMAT or not set(stored["vocabulary"]) <= set(VOCABULARY):
                raise ModelError(f"{folder}: made by a newer mathsight; upgrade to use it")
            return cls(**stored)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{folder}: not a model folder ({error})") from error


class Model:
    """The graphs of a model folder, ready to run."""

    def __init__(self, folder: Path) -> None:
        self.manifest = Manifest.load(folder)
        self.em: float = self.manifest.architecture["em"]
        self.vocabulary = self.manifest.vocabulary
        self.ids = {token: number for number, token in enumerate(self.vocabulary)} | {"": 0}
        self.mask = cache(self._mask)
        names = (
            FAST_GRAPHS.get(name, name) if self.manifest.quantised else name for name in GRAPHS
        )
        self._gauge, self._encoder, self._decoder = (_session(folder / name) for name in names)

    def _mask(self, allowed: frozenset[str]) -> Array:
        """One for each token of the vocabulary that is in `allowed`, and zero for the others."""
        return np.array([token in allowed for token in self.vocabulary], np.float32)

    def gauge(self, image: Pixels) -> float:
        """How many times larger the type in `image` is than the model reads."""
        return float(np.exp(self._gauge.run(None, {"image": image})[0][0]))

    def encode(self, image: Pixels) -> dict[str, Array]:
        """The decoder's inputs that depend only on the image."""
        features, keys = self._encoder.run(None, {"image": image})
        return {"features": features, "keys": keys}

    def step(self, inputs: dict[str, Array]) -> list[Array]:
        """Run the decoder for one token; docs/model.md lists its inputs and outputs."""
        outputs: list[Array] = self._decoder.run(None, inputs)
        return outputs


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ModelError(f"{path}: cannot be loaded ({error})") from error
