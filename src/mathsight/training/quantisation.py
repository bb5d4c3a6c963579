"""Eight-bit copies of a model's graphs, which read faster than those that training goes on from."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import onnxruntime
from onnxruntime import quantization

from mathsight.imaging.scaling import Pixels
from mathsight.recognition.model import FAST_GRAPHS

# Signed weights are fastest, but keep to seven bits, since a CPU without VNNI adds pairs of their
# products in sixteen. That is too coarse for the decoder.
_WEIGHTS = {
    "encoder.onnx": {"weight_type": quantization.QuantType.QInt8, "reduce_range": True},
    "decoder.onnx": {"weight_type": quantization.QuantType.QUInt8},
}


class _Images(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: Iterable[Pixels]) -> None:
        self.images: Iterator[Pixels] = iter(images)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(({"image": image} for image in self.images), None)


def quantise(folder: Path, images: Iterable[Pixels]) -> None:
    """Add the fast graphs to a model folder. The images set the range of each convolution."""
    with tempfile.TemporaryDirectory() as work, _without_advice():
        for name, fast in FAST_GRAPHS.items():
            graph = Path(work, name)
            _fold(folder / name, graph)
            if name == "encoder.onnx":
                quantization.quantize_static(
                    graph,
                    graph,
                    _Images(images),
                    quantization.QuantFormat.QOperator,
                    op_types_to_quantize=["Conv", "Relu"],
                    activation_type=quantization.QuantType.QUInt8,
                    per_channel=True,
                    **_WEIGHTS[name],
                )
            quantization.quantize_dynamic(
                graph,
                folder / fast,
                ["MatMul", "LSTM"],
                extra_options={"DefaultTensorType": 1},
                per_channel=True,
                **_WEIGHTS[name],
            )


@contextmanager
def _without_advice() -> Iterator[None]:
    """The quantiser logs that a graph should be folded first, even if it is."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)


def _fold(source: Path, target: Path) -> None:
    """Work out all that is constant, such as batch norm and the casts from half precision."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    options.log_severity_level = 4
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
