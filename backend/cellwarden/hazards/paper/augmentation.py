"""Rewordings of a hazard, made here and not by the paper's online service.

Nothing is generated freely. A rewording swaps words that are listed below, moves a leading clause
as a whole, or adds an opening. No list holds a negation, a number, a unit or a word for harm or
its degree, so none of those can change.
"""

import random
import re
from collections.abc import Sequence
from typing import Literal

from cellwarden.hazards.examples import Example

Augmentation = Literal["none", "2x", "6x"]
# The paper's 2× doubles its 93 hazards, and its 6× gives each of them six more: 651.
REWORDINGS = {"none": 0, "2x": 1, "6x": 6}

_GROUPS = """
    worker/employee/staff member, workers/employees/staff members, colleague/co-worker/workmate,
    technician/service technician, robot arm/manipulator arm, gripper/end effector,
    workpiece/work piece, conveyor belt/belt conveyor, area/zone, areas/zones, equipment/machinery,
    task/job, activity/job, fault/malfunction, faults/malfunctions, maintenance/servicing,
    cleaning/cleanup, inspection/check, while/whilst, during/in the course of,
    because of/due to/owing to/as a result of, in order to/so as to, towards/toward, onto/on to,
    beside/next to/alongside, underneath/beneath, afterwards/subsequently, immediately/at once,
    suddenly/abruptly, unexpected/unforeseen, unexpectedly/by surprise,
    at that moment/at that instant/just then, at this moment/at this instant,
    at the time/at the moment, causing/resulting in/leading to, causes/results in/leads to,
    caused/brought about, begins/commences, began/commenced, tries/attempts, tried/attempted,
    trying/attempting, performs/carries out, performed/carried out, performing/carrying out,
    using/making use of, removes/takes away, removing/taking away, places/puts, placing/putting,
    enters/goes into, entering/going into, checks/inspects, checking/inspecting, replaces/exchanges,
    replacing/exchanging, adjusts/readjusts, repairs/mends, repairing/mending, lifting/raising,
    moves/travels, moving/travelling, restarts/starts up again, stationary/motionless,
    manually/by hand, component/part, components/parts, located/situated, remains/stays,
    helps/assists, the floor/the ground
"""
SYNONYMS = [group.strip().split("/") for group in _GROUPS.split(",")]
# One for each of the paper's six styles, from professional to concise.
OPENINGS = (
    "Hazardous situation: ",
    "The following situation is considered. ",
    "Here is what happens. ",
    "Please note this situation. ",
    "The scenario is as follows. ",
    "",
)
_OTHERS = {
    word: [other for other in group if other != word] for group in SYNONYMS for word in group
}
_LISTED = re.compile(
    rf"(?<![\w-])(?:{'|'.join(sorted(_OTHERS, key=len, reverse=True))})(?![\w-])", re.IGNORECASE
)
_LEADING = re.compile(
    r"(^|(?<=\. ))(While|When|During|After|Before|As) ([^,.;:]+), ((?:the|an?) [^,.;:]+)\.(?= |$)"
)
_ARTICLES = re.compile(r"\b[Tt]he ")
_SWAPPED = 0.7


def reword(text: str, style: int, seed: int = 0) -> str:
    rng = random.Random(f"{seed} {style} {text}")

    def swap(found: re.Match[str]) -> str:
        others = _OTHERS.get(found[0].lower())
        if not others or rng.random() > _SWAPPED:
            return found[0]
        return rng.choice(others).capitalize() if found[0][0].isupper() else rng.choice(others)

    def move(found: re.Match[str]) -> str:
        _, link, clause, main = found.groups()
        moved = f"{main[0].upper()}{main[1:]} {link.lower()} {clause}."
        return moved if rng.random() < 0.5 else found[0]

    text = _LISTED.sub(swap, _LEADING.sub(move, text))
    return OPENINGS[style] + text if OPENINGS[style] else _ARTICLES.sub("", text)


def augment(examples: Sequence[Example], times: Augmentation, seed: int = 0) -> list[Example]:
    """Each example, followed by its rewordings, which keep its key, rating and event."""
    rng, augmented = random.Random(seed), []
    for example in examples:
        styles = rng.sample(range(len(OPENINGS)), REWORDINGS[times])
        texts = [example.text, *(reword(example.text, style, seed) for style in styles)]
        augmented += [example.model_copy(update={"text": text}) for text in texts]
    return augmented
