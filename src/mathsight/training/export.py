"""From a network to a model folder, and back: the ONNX files are the only copy of the weights."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from mathsight.imaging.scaling import Pixels
from mathsight.recognition.confidence import FACTS, VERDICT_ALONE
from mathsight.recognition.model import CRITIC, GRAPHS, Manifest
from mathsight.recognition.signs import MEASURES, NAMES
from mathsight.training.architecture import Architecture
from mathsight.training.critic import Critic
from mathsight.training.decoder import Memory, Trail, place_of
from mathsight.training.network import Network
from mathsight.training.quantisation import quantise

TOP_CELLS = 4
"""How many of the likeliest cells a token's probability is summed over."""
_PREFIX, _HALF = "network.", ".half"


class _Graph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network


class _Gauge(_Graph):
    def forward(self, image: Tensor) -> Tensor:
        estimate: Tensor = self.network.gauge(image[None])
        return estimate


class _Encoder(_Graph):
    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.decoder.remember(self.network.encoder(image[None])))


class _Step(_Graph):
    """One token for each of several readings of one image."""

    def forward(self, features: Tensor, keys: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        decoder, memory = self.network.decoder, Memory(features, keys)
        marks, context, h, c, visited = state
        # The readings are the LSTM's batch, and since they share their image, attention's steps.
        token, opener, place, before, anchor = torch.split(marks[None], [1, 1, 2, 2, 2], -1)
        trail = Trail(token.squeeze(2), opener.squeeze(2), context[None], place, before, anchor)
        output, c = decoder.lstm(decoder.inputs(trail), (h[None], c[None]))
        visited = visited + decoder.footprint(memory, trail)
        attention, summary = decoder.attend(memory, trail, output, visited)
        flat = features.reshape(-1, decoder.architecture.channels[-1])
        if decoder.architecture.attention == "hard":
            weights, cells = attention[0].topk(TOP_CELLS)
            contexts = nn.functional.embedding(cells, flat)
        else:
            weights, cells = attention[0].topk(1)
            contexts = (attention.exp() @ flat).transpose(0, 1)
        places = place_of(memory, cells)
        summary, place, anchor = (part.transpose(0, 1) for part in (summary, place, anchor))
        logits, boxes = decoder.emit(summary, contexts, places - place, places - anchor)
        joint = weights.softmax(-1)[..., None] * logits.softmax(-1)
        return joint, places, boxes, contexts, output.squeeze(0), c.squeeze(0), visited.squeeze(0)


def export(
    network: Network,
    folder: Path,
    samples: int,
    images: Sequence[Pixels] = (),
    handwriting: bool = False,
) -> None:
    """Write a model folder. Given typical inputs, it also gets the faster eight-bit graphs."""
    network = network.cpu().eval()
    architecture = network.architecture
    image, picture = torch.zeros(40, 56), {"image": ["height", "width"]}
    with torch.no_grad():
        features, keys = _Encoder(network)(image)
    memory = {"features": [None, "rows", "columns"], "keys": [None, None, None, "cells"]}
    state = {name: ["readings"] for name in ("marks", "context", "h", "c")}
    state["visited"] = ["readings", "rows", "columns"]
    h = torch.zeros(2, architecture.state_width)
    step = (
        torch.zeros(2, 8, dtype=torch.long),
        features[0, 0, :2],
        h,
        h.clone(),
        torch.zeros(2, 5, 7),
    )
    graphs = (
        _trace(_Gauge(network), (image,), picture, ["log_scale"]),
        _trace(_Encoder(network), (image,), picture, list(memory)),
        _trace(
            _Step(network),
            (features, keys, *step),
            memory | state,
            ["joint", "places", "boxes", "contexts", "next_h", "next_c", "next_visited"],
        ),
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, graph in zip(GRAPHS, graphs, strict=True):
        (folder / name).write_bytes(graph)
    if images:
        quantise(folder, images)
    Manifest(
        asdict(architecture),
        network.vocabulary,
        samples,
        quantised=bool(images),
        handwriting=handwriting,
    ).save(folder)


def export_critic(critic: Critic, folder: Path) -> None:
    """Add a critic to a model folder, whose confidence then follows the verdict."""
    example = torch.zeros(2, NAMES, dtype=torch.long), torch.zeros(2, MEASURES), torch.zeros(FACTS)
    inputs = {"names": ["steps"], "measures": ["steps"], "facts": []}
    (folder / CRITIC).write_bytes(_trace(critic, example, inputs, ["verdict"]))
    replace(Manifest.load(folder), critic=True, calibration=VERDICT_ALONE).save(folder)


def _trace(
    module: nn.Module, example: tuple[Tensor, ...], inputs: dict[str, Any], outputs: list[str]
) -> bytes:
    """Export with every weight under its own name, and matrices in half precision."""
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it alone keeps names and takes our LSTM node.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            example,
            stream,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={
                name: {i: axis for i, axis in enumerate(axes) if axis}
                for name, axes in inputs.items()
            },
            opset_version=17,
            dynamo=False,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(stream.getvalue())
    graph = model.graph
    del graph.input[len(inputs) :]
    for output in graph.output:
        for number, axis in enumerate(output.type.tensor_type.shape.dim):
            axis.dim_param = f"{output.name}_{number}"
    for weight in graph.initializer:
        if len(weight.dims) > 1:
            name = weight.name
            half = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(half, name + _HALF))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT)
            )
    serialised: bytes = model.SerializeToString()
    return serialised


def restore(folder: Path, vocabulary: list[str], wanted: Architecture | None = None) -> Network:
    """Rebuild a folder's network. Tokens of `vocabulary` that it lacks are added, untrained.

    It takes the architecture `wanted` if it can grow into that.
    """
    manifest = Manifest.load(folder)
    sizes: dict[str, Any] = manifest.architecture | {
        "channels": tuple(manifest.architecture["channels"])
    }
    architecture = Architecture(**sizes)
    if wanted and architecture.grows_into(wanted):
        architecture = wanted
    network = Network(architecture, list(dict.fromkeys(manifest.vocabulary + vocabulary)))
    weights = network.state_dict()
    for name in GRAPHS:
        for stored in onnx.load(folder / name).graph.initializer:
            key = stored.name.removeprefix(_PREFIX).removesuffix(_HALF)
            if key in weights:
                values = torch.tensor(numpy_helper.to_array(stored))
                weights[key][: len(values)] = values
    return network
