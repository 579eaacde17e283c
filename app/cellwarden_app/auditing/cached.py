"""The evidence, kept until the database changes."""

import cellwarden
from cellwarden.evidence.assurance import Assurance, assure, judgements_of
from cellwarden.evidence.case import SafetyCase
from cellwarden.evidence.criteria import Judgement
from cellwarden.evidence.overview import Overview
from cellwarden_app import served


@served.until_changed
def assurance(run: str) -> Assurance:
    return assure(served.workspace(), served.runs()[run])


@served.until_changed
def judgements(run: str) -> list[Judgement]:
    return judgements_of(served.workspace(), served.runs()[run])


@served.until_changed
def safety_case(site: str) -> SafetyCase:
    return cellwarden.safety_case(served.workspace(), site)


@served.until_changed
def overview() -> Overview:
    return cellwarden.overview(served.workspace())
