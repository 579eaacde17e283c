"""What a run keeps beside its model: how it reads a table, and when a sensor is at fault."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.signals.columns import Choices
from cellwarden.signals.faults import Limits

_FILE = "setup.json"
# Windows are counted in rows, so a rate this many times another's gives other features.
_RATES_APART = 1.6


class Setup(BaseModel, frozen=True):
    choices: Choices
    rate: float | None
    """Rows a second, where the training tables had a clock."""
    limits: Limits

    @property
    def sensors(self) -> tuple[str, ...]:
        return self.choices.sensors or ()

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _FILE).read_bytes())


def check_rate(name: str, rate: float | None, usual: float | None) -> None:
    if rate and usual and max(rate / usual, usual / rate) > _RATES_APART:
        raise InputError(
            f"{name}: it has {rate:.3g} rows a second, and the training tables {usual:.3g}. "
            "One run serves one rate. Check the unit of the time column."
        )
