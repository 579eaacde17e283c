"""Which column of a sheet holds which field."""

import re
from collections.abc import Mapping, Sequence

from cellwarden.errors import InputError
from cellwarden.hazards.cells import FIELDS, RATING, WORDING

# Without letter case, blanks, punctuation and brackets. Where a sheet has two, the first wins.
_NAMES = {
    "key": "id key hazardid riskid ref refno reference no nr number hazardno itemno",
    "machine": "machine machinename equipment asset cell station maschine anlage",
    "description": "description hazarddescription descriptionofhazard descriptionofthehazard "
    "hazardoussituationdescription hazardoussituation hazardousevent hazardevent "
    "riskdescription scenario accidentscenario narrative text beschreibung gefährdungssituation",
    "phase": "lifecyclephase phase phaseoflifecycle lifephase lifecycle lebensphase",
    "task": "task activity tasks tätigkeit",
    "state": "machinestate state stateofmachine operatingmode mode betriebsart",
    "person": "person persons personatrisk personsatrisk exposedperson whoisatrisk",
    "hazard": "hazard hazards hazardtype typeofhazard gefährdung",
    "s": "s severity severityofharm severitys schwere",
    "f": "f frequency exposure frequencyofexposure frequencyf exposuref häufigkeit",
    "o": "o occurrence probability probabilityofoccurrence occurrenceo likelihood",
    "a": "a avoidance possibilityofavoidance avoidancea p vermeidung",
    "risk_index": "riskindex ri risklevel riskrating risk potentialaccidentlevel risikoindex",
    "required_level": "plr requiredlevel requiredpl requiredperformancelevel performancelevel pl",
    "measures": "measures measurestaken measure riskreduction riskreductionmeasures "
    "protectivemeasures safeguards controls controlmeasures mitigation massnahmen",
    "notes": "notes note remarks comments comment bemerkung",
    "event": "event eventid",
    "split": "split subset",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
# Cells of data are asked too, in the search for the header.
_LONGEST = 120
_AFTER = re.compile(r"\b(?:residual|after|final|remaining|rest(?=risiko))(?:\W*measures)?")
_BEFORE = re.compile(r"\b(?:initial|before|inherent)(?:\W*measures)?")


def _meaning(header: str) -> tuple[str, str]:
    """The field that a header suggests, or '', and the name by which it does."""
    if len(header) > _LONGEST:
        return "", ""
    spaced, after = _AFTER.subn("", _BEFORE.sub("", header.casefold().replace("_", " ")))
    name = re.sub(r"\(.*\)|\[.*\]|\.1$|\W", "", spaced)
    field = _FIELD_OF.get(name, "")
    if after:
        field = field if name not in ("", "risiko") else "risk_index"
        return (f"residual_{field}" if field in RATING else ""), name
    return field, name


def is_known(header: str) -> bool:
    return bool(_meaning(header)[0])


def names_wording(header: str) -> bool:
    return _meaning(header)[0] in ("description", "hazard")


def map_columns(headers: Sequence[str], chosen: Mapping[str, str], place: str) -> dict[str, int]:
    """The column of each field. `chosen` names a field's header, or with '' says it has none."""
    spelt = [" ".join(header.casefold().split()) for header in headers]
    columns = {}
    for field, header in chosen.items():
        if header and (wanted := " ".join(header.casefold().split())) not in spelt:
            raise InputError(f"{place}: no column is named '{header}'. It has {_listed(headers)}.")
        if header:
            columns[field] = spelt.index(wanted)
    meanings = {at: _meaning(h) for at, h in enumerate(headers) if at not in columns.values()}
    ranks = {name: rank for rank, name in enumerate(_FIELD_OF)}
    first: dict[str, str] = {}
    for at in sorted(meanings, key=lambda at: ranks.get(meanings[at][1], 0)):
        field, name = meanings[at]
        # S, F, O and A often stand twice: before the measures, and after them.
        if field in RATING and first.get(field) == name:
            field = f"residual_{field}"
        if field and field not in columns and field not in chosen:
            columns[field], first[field] = at, name
    return {field: columns[field] for field in FIELDS if field in columns}


def require_wording(columns: Mapping[str, int], headers: Sequence[str], place: str) -> None:
    if not columns.keys() & set(WORDING):
        raise InputError(
            f"{place}: no column is named description. It has {_listed(headers)}. "
            "Rename one, or name it with --set description=COLUMN."
        )


def _listed(headers: Sequence[str]) -> str:
    return ", ".join(f"'{header[:40]}'" for header in headers[:30])
