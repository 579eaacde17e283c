"""A register as the pages hold it, and lists of its hazards that open them."""

from collections.abc import Iterable
from functools import lru_cache

from cellwarden.hazards.consistency import Finding, check_hazards
from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.register import list_hazards
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.navigation import go_to
from cellwarden_app.widgets.charts import table

_LINE = 22


@lru_cache(4)
def hazards(dataset: Dataset) -> dict[str, Hazard]:
    return list_hazards(served.workspace(), dataset)


@lru_cache(4)
def findings(dataset: Dataset) -> list[Finding]:
    return check_hazards(hazards(dataset).values())


def contents(dataset: Dataset) -> str:
    every = hazards(dataset).values()
    machines = len({hazard.machine for hazard in every} - {""})
    said = counted(len(every), "hazard") + f" on {counted(machines, 'machine')}" * bool(machines)
    unrated = sum(not hazard.risk_index for hazard in every)
    return said + (f", of which {unrated:,} not yet rated." if unrated else ".")


def pick_row(rows: list[dict[str, object]], key: str, lines: int = 1) -> int | None:
    """Show rows, of which the one long column is Description. Returns the one clicked in."""
    return table(
        rows,
        key,
        height="auto" if lines == 1 else "content",
        row_height=None if lines == 1 else _LINE * lines + 12,
        column_config={"Description": {"width": "large"}},
    )


def row_of(hazard: Hazard) -> dict[str, object]:
    return {
        "ID": hazard.key,
        "Machine": hazard.machine,
        "S F O A": hazard.rating.grades,
        "Index": hazard.risk_index,
        "PLr": hazard.required_level,
        "Residual": hazard.residual.index,
        "Description": hazard.text,
        "Measures": hazard.measures,
    }


def linked_rows(
    dataset: Dataset, rows: Iterable[dict[str, object]], key: str, lines: int = 1
) -> None:
    """A click opens the hazard that the row's ID names."""
    if (listed := list(rows)) and (at := pick_row(listed, key, lines)) is not None:
        go_to("register", dataset=dataset.name, hazard=listed[at]["ID"])
