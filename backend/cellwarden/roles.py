"""Who may do what. An action is named as its write is in the audit log, or as its job's step."""

from collections.abc import Collection
from enum import StrEnum

from cellwarden.errors import InputError


class Role(StrEnum):
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    OPERATOR = "operator"
    ENGINEER = "engineer"
    AUDITOR = "auditor"
    MANAGER = "manager"
    ADMIN = "admin"


class NotAllowed(InputError):
    """The user's roles do not cover the action."""


# An admin does all that an engineer does. Only an auditor audits.
ENGINEERS = frozenset({Role.ENGINEER, Role.ADMIN})
REVIEWERS = ENGINEERS | {Role.REVIEWER}
LABELLERS = REVIEWERS | {Role.ANNOTATOR}
OPERATORS = ENGINEERS | {Role.OPERATOR}
READERS = ENGINEERS | {Role.AUDITOR, Role.MANAGER}
AUDITORS = frozenset({Role.AUDITOR})
ADMINS = frozenset({Role.ADMIN})

_WHO = {
    LABELLERS: ["label", "survey", "cut cycles", "name steps"],
    REVIEWERS: ["review", "set up labelling"],
    OPERATORS: ["reset", "maintenance", "trigger cycle", "mark stop"],
    ENGINEERS | AUDITORS: ["evaluate", "evidence", "answer finding", "sweep", "verify"],
    AUDITORS: ["draw sample", "judge sample", "raise finding", "close finding", "sign off"],
    ADMINS: ["set account", "set access", "erase", "backup"],
}
_ACTIONS = {action: roles for roles, actions in _WHO.items() for action in actions}


def may(roles: Collection[Role] | None, action: str) -> bool:
    """None stands for a workspace with no accounts. What is not listed is for engineers."""
    return roles is None or not _ACTIONS.get(action, ENGINEERS).isdisjoint(roles)


def demand(user: str, roles: Collection[Role] | None, action: str) -> None:
    if not may(roles, action):
        needed = " or ".join(sorted(_ACTIONS.get(action, ENGINEERS)))
        raise NotAllowed(f"'{user}' may not do this ({action}): it takes the role {needed}.")
