"""One hazard's fields, to enter or to change."""

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.hazards.cells import FIELDS, cells_of, hazard_from
from cellwarden.hazards.hazard import ELEMENTS, Hazard
from cellwarden.hazards.rating import GRADES, INDICES, MEANINGS, Rating
from cellwarden.hazards.register import edit_register
from cellwarden_app import served
from cellwarden_app.widgets.actions import button, done
from cellwarden_app.widgets.words import refuse


def _choice(label: str, options: dict[str, str], value: str, key: str) -> str:
    at = list(options).index(value) if value else None
    shown = options.__getitem__
    with st.container(width=155):
        chosen = st.selectbox(label, list(options), at, shown, key=key, placeholder="Not stated")
    return chosen or ""


def rating_inputs(cells: dict[str, str], key: str, prefix: str = "") -> dict[str, str]:
    """S, F, O, A and the index, in the row that the caller has opened."""
    chosen = {}
    for grade, numbers in GRADES.items():
        title, *meanings = MEANINGS[grade]
        names = (f"{grade.upper()}{number}" for number in numbers)
        options = {name: f"{name} {meant}" for name, meant in zip(names, meanings, strict=True)}
        label, field = f"Residual {title.lower()}" if prefix else title, prefix + grade
        chosen[field] = _choice(label, options, cells.get(field, ""), f"{key} {field}")
    field, indices = f"{prefix}risk_index", {str(index): str(index) for index in INDICES}
    label = "Residual index, if stated" if prefix else "Index, if stated"
    chosen[field] = _choice(label, indices, cells.get(field, ""), f"{key} {field}")
    return chosen


def _graph_sentence(rating: Rating, name: str) -> str:
    if rating.contradictory:
        gives = " or ".join(map(str, rating.possible))
        return f":red[:material/warning: {rating.grades} gives {gives}, not {rating.stated}.]"
    if rating.index is None:
        return "Not rated."
    return f"**{name} {rating.index}.**"


def hazard_form(dataset: str, hazard: Hazard | None) -> None:
    """Only the fields that this user touched are saved, so a colleague's edit of others stays."""
    stored = cells_of(hazard or Hazard(), derived=False)
    key = f"hazard {dataset} {stored['key']} {st.session_state.setdefault('hazards saved', 0)}"
    # What the inputs were filled with. Streamlit forgets them when the user leaves the page.
    if f"{key} description" not in st.session_state:
        st.session_state[f"{key} opened"] = stored
    opened: dict[str, str] = st.session_state[f"{key} opened"]
    cells = {}

    def text(field: str, lines: int = 1, hint: str | None = None) -> None:
        entry = st.text_area if lines > 1 or "\n" in opened[field] else st.text_input
        cells[field] = entry(FIELDS[field], opened[field], key=f"{key} {field}", help=hint)

    left, right = st.columns([3, 1])
    with left:
        text("description", 2)
    with right:
        text("machine")
    for column, element in zip(st.columns(len(ELEMENTS)), ELEMENTS, strict=True):
        with column:
            text(element)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cells |= rating_inputs(opened, key)
        rating = hazard_from(cells).rating
        st.markdown(
            _graph_sentence(rating, "Risk index") + f" PLr {rating.level}." * bool(rating.level)
        )
    text("measures")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cells |= rating_inputs(opened, key, "residual_")
        residual = hazard_from(cells).residual
        st.markdown(_graph_sentence(residual, "Residual index"))
    with st.expander("Notes and more", expanded=bool(opened["notes"])):
        text("notes", 2)
        with st.container(horizontal=True):
            levels = {level: level for level in "abcde"}
            level = _choice("PLr, if stated", levels, opened["required_level"], f"{key} level")
            cells["required_level"] = level
            text("event", hint="Hazards that share it are wordings of one event.")
    _buttons(dataset, hazard, {f: cell for f, cell in cells.items() if cell != opened[f]}, key)


def _buttons(dataset: str, hazard: Hazard | None, cells: dict[str, str], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        why = "Needed to change a rating, or to withdraw" if hazard else "Optional"
        reason = st.text_input("Reason", key=f"{key} reason", placeholder=why)
        saved = button("Save", "edit register", type="primary", icon=":material/save:")
        gone = hazard and button("Withdraw", "edit register", icon=":material/remove:")
    if not saved and not gone:
        return
    try:
        written = edit_register(
            served.workspace(),
            dataset,
            add=[] if hazard else [cells],
            change={hazard.key: cells} if hazard and saved else None,
            withdraw=[hazard.key] if hazard and gone else [],
            reason=reason,
        )
    except InputError as error:
        refuse(error)
        return
    st.session_state["hazards saved"] += 1
    did = "Withdrew" if gone else "Saved"
    if written:
        st.query_params.update(view="Hazards", hazard=written[0].key)
    done(f"{did} {written[0].key}." if written else "Nothing changed.")
