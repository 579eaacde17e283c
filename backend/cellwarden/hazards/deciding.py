"""The one way for an estimate into the register: a person accepts or overrides it."""

from cellwarden.errors import InputError
from cellwarden.hazards.cells import RATING, hazard_from
from cellwarden.hazards.estimate import Estimate
from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.register import Cells, Proposal, edit_register, list_hazards
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import get_run


def decide_estimate(
    workspace: Workspace,
    run: str,
    estimate: Estimate,
    reason: str,
    *,
    override: Cells | None = None,
    fields: Cells | None = None,
    key: str | None = None,
    dataset: str | None = None,
) -> Hazard:
    """Enter the estimate's hazard into the run's register, or into `dataset`.

    `override` is the person's own rating: `risk_index`, or `s`, `f`, `o` and `a`. `fields` are any
    others, such as `machine`. With `key`, the rating goes to a hazard that is there already.
    """
    if not reason.strip():
        raise InputError("Give a reason: an estimate enters the register only with one.")
    found = get_run(workspace, run)
    fields, dataset = dict(fields or {}), dataset or found.dataset.name
    if fields.keys() & set(RATING):
        raise InputError(
            "A rating of your own is an override, not a field of an accepted estimate."
        )
    rating = {"risk_index": str(estimate.risk_index)} if override is None else dict(override)
    own = hazard_from(rating).rating
    if own.index is None:
        raise InputError("An override needs a risk index, or S, F, O and A.")
    if own.contradictory:
        raise InputError(f"{own.grades} does not give risk index {own.stated}.")
    proposal = Proposal(
        run=found.name,
        risk_index=estimate.risk_index,
        needs_assessor=estimate.needs_assessor,
        accepted=override is None,
    )
    cells = fields | rating
    if key is not None:
        change = {key: dict.fromkeys(RATING, "") | cells}
        return edit_register(workspace, dataset, change=change, reason=reason, proposal=proposal)[0]
    cells = {"description": estimate.description} | cells
    new = hazard_from(cells)
    for there in list_hazards(workspace, dataset).values():
        if (there.text, there.machine) == (new.text, new.machine):
            raise InputError(f"This hazard is in the register already, as {there.key}.")
    return edit_register(workspace, dataset, add=[cells], reason=reason, proposal=proposal)[0]
