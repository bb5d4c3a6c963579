"""The whole network."""

from torch import Tensor, nn

from mathsight.training.architecture import Architecture
from mathsight.training.decoder import Decoder
from mathsight.training.encoder import Encoder, Gauge


class Network(nn.Module):
    """The gauge, the encoder and the decoder, with the vocabulary that they were made for."""

    def __init__(self, architecture: Architecture, vocabulary: list[str]) -> None:
        super().__init__()
        self.architecture, self.vocabulary = architecture, vocabulary
        self.gauge = Gauge()
        self.encoder = Encoder(architecture)
        self.decoder = Decoder(architecture, vocabulary)

    def matrices(self) -> list[Tensor]:
        """The hidden weight matrices, as against embeddings, heads, gains and biases."""
        tables = {
            id(module.weight) for module in self.modules() if isinstance(module, nn.Embedding)
        }
        return [
            p
            for p in self.parameters()
            if p.ndim == 2 and min(p.shape) > 30 and id(p) not in tables
        ]
