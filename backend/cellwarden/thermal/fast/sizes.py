"""The three sizes of the network."""

from typing import NamedTuple


class Shape(NamedTuple):
    widths: tuple[int, int, int]
    """Channels kept in each stage, of ResNet's 64, 128 and 256."""
    blocks: tuple[int, int, int]
    head: int


SIZES = {
    "small": Shape((32, 64, 96), (1, 1, 1), 32),
    "medium": Shape((48, 96, 128), (1, 2, 1), 48),
    "large": Shape((64, 128, 256), (2, 2, 2), 64),
}
