"""What passes between the product and the process that trains a YOLO."""

from pydantic import BaseModel

ORDER, NETWORK = "order.json", "network.xml"
PROGRESS = "cellwarden-progress"
"""Opens a line with the share done, the epochs and the loss."""


class Order(BaseModel, frozen=True):
    name: str
    classes: list[str]
    weights: str | None
    width: int
    height: int
    epochs: int
    seconds: float | None
    seed: int


class Card(BaseModel, frozen=True):
    classes: list[str]
    end_to_end: bool
    """The network gives finished boxes, and needs no suppression."""
