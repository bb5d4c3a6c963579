"""A model folder: ONNX graphs and the manifest that says how to use them."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from mathsight.errors import ModelError, SetupError
from mathsight.imaging.scaling import Pixels
from mathsight.latex.tokens import VOCABULARY

FORMAT = 4
SHIPPED = ("printed", "handwritten")
GRAPHS = ("gauge.onnx", "encoder.onnx", "decoder.onnx")
FAST_GRAPHS = {"encoder.onnx": "encoder.int8.onnx", "decoder.onnx": "decoder.int8.onnx"}
"""Copies that are run in place of the graphs, if the manifest says that there are any."""
CRITIC = "critic.onnx"
PROVIDER_VARIABLE = "MATHSIGHT_PROVIDER"
_CPU = "CPUExecutionProvider"
_MANIFEST = "model.json"
_MODELS = Path(__file__).parent.parent / "models"

type Array = NDArray[Any]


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
    critic: bool = False
    """Whether the folder has `CRITIC`, as none before format 4 does."""
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        """Write `model.json`."""
        stored = asdict(self) | {"format": FORMAT}
        (folder / _MANIFEST).write_text(json.dumps(stored) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Manifest:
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

    def __init__(self, folder: Path, provider: str | None = None) -> None:
        self.manifest = Manifest.load(folder)
        self.em: float = self.manifest.architecture["em"]
        self.vocabulary = self.manifest.vocabulary
        self.ids = {token: number for number, token in enumerate(self.vocabulary)} | {"": 0}
        self.mask = cache(self._mask)
        gauge, encoder, decoder = (
            folder / (FAST_GRAPHS.get(name, name) if self.manifest.quantised else name)
            for name in GRAPHS
        )
        # The other graphs are too small to repay a trip to a GPU, which has no use for eight bits.
        provider = _full_name(provider or os.environ.get(PROVIDER_VARIABLE) or _CPU)
        self._encoder = _session(encoder if provider == _CPU else folder / GRAPHS[1], provider)
        self._gauge, self._decoder = _session(gauge), _session(decoder)
        self._critic = _session(folder / CRITIC) if self.manifest.critic else None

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

    def criticise(self, names: Array, measures: Array, facts: Sequence[float]) -> float:
        """The critic's log-odds that an answer is right; zero without a critic."""
        inputs = {"names": names, "measures": measures, "facts": np.array(facts, np.float32)}
        return float(self._critic.run(None, inputs)[0][0]) if self._critic else 0.0


def _full_name(provider: str) -> str:
    """ONNX Runtime's name for a provider such as `cuda`, or `SetupError` if it lacks that."""
    names: list[str] = onnxruntime.get_available_providers()
    short = {name.removesuffix("ExecutionProvider").lower(): name for name in names}
    if provider not in names and provider.lower() not in short:
        raise SetupError(f"this onnxruntime has no provider '{provider}', only: {', '.join(short)}")
    return short.get(provider.lower(), provider)


def _session(path: Path, provider: str = _CPU) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # On a CPU without VNNI, signed eight-bit weights overflow unless this makes them unsigned.
    options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        session = onnxruntime.InferenceSession(path, options, providers=[provider])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ModelError(f"{path}: cannot be loaded ({error})") from error
    if provider not in session.get_providers():
        raise SetupError(f"{provider} did not start; check its drivers")
    return session
