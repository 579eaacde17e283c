"""Small registers for tests."""

import csv
import io
from functools import cache

from cellwarden.demo.hazards.writing import register_csv
from cellwarden.hazards.cells import hazard_from


@cache
def demo_hazards():
    rows = csv.DictReader(io.StringIO(register_csv().decode("utf-8-sig")))
    kept = ("machine", "description", *"SFOA", "risk_index")
    return [
        hazard_from({"key": f"D{at}"} | {name.lower(): row[name] for name in kept})
        for at, row in enumerate(rows)
    ]


def write_sheet(path, rows, separator=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


def write_register(path, hazards):
    rows = [[h.machine, h.description, h.risk_index] for h in hazards]
    return write_sheet(path, [["machine", "description", "risk_index"], *rows])
