"""What the procedure pages keep in memory, and the cycle in hand."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from cellwarden.evaluating import read_results
from cellwarden.procedure.cycles import Cycle, list_cycles
from cellwarden.procedure.tallying import Outcome
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served


@lru_cache(4)
def cycles(dataset: Dataset) -> list[Cycle]:
    return list_cycles(served.workspace(), dataset)


@served.until_changed
def outcomes(run: str) -> list[Outcome]:
    report = served.report(run)
    return Outcome.all_of(read_results(served.workspace(), report)) if report else []


def linked(among: Sequence[Cycle]) -> Cycle | None:
    """The cycle of the frame that the URL names."""
    wanted = st.query_params.get("frame")
    return next((c for c in among if any(str(frame.id) == wanted for frame in c.frames)), None)
