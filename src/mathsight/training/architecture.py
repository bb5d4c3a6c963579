"""The sizes and switches that define a network."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Architecture:
    """Everything but the weights and the vocabulary."""

    em: float = 20.0
    """Pixels to the em at which the network reads."""
    channels: tuple[int, ...] = (32, 64, 96, 192, 192, 192)
    row_width: int = 64
    state_width: int = 256
    token_width: int = 96
    key_width: int = 64
    output_width: int = 512
    peepholes: bool = True
    attention: Literal["hard", "soft"] = "hard"
    scorer: Literal["dot", "mlp"] = "dot"

    def grows_into(self, other: Architecture) -> bool:
        """Whether `other` differs only in its em and in further convolutions of the same width."""
        more = self.channels[-1:] * (len(other.channels) - len(self.channels))
        return other == replace(self, em=other.em, channels=self.channels + more)
