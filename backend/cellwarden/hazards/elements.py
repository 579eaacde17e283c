"""What English word lists can tell: the five elements, and the words that decide a rating."""

import re

# A word matches if it starts with one of these. An underscore stands for a blank, and a final
# point asks for the whole word. The lists follow the headings of ISO 12100.
_STEMS = {
    "phase": """transport deliver install assembl commission setting set_up setup teach program
        changeover change_over operation production automatic_mode automatic_cycle normal_use
        clean maint servic repair overhaul fault_finding troubleshoot inspection dismantl
        decommission dispos scrapping construction start_up startup shutdown shift""",
    "task": """adjust align attach carry carri chang check clean clear clim connect disconnect
        drill drive. drives driving empt feed fetch fill fit. fits fitting grind handl inspect
        install jog lift load unload loosen lower lubricat greas measur mount open perform pick
        plac position pour prepar pull push reach refill remov repair replac reset restart
        retriev sampl sort stack swap sweep teach test tighten verif walk wash watch weld wip
        task activit working_on works_on cutting moving_a moving_the enter operating""",
    "state": """running runs. moving moves. rotating turning operating in_operation in_motion
        automatic manual_mode teach_mode t1. t2. speed stop standstill stationary idle paus
        powered power_on power_off switched energi de_energi live. isolated locked lockout
        pressuris pressuriz under_pressure depressur charged fault fail malfunction jam
        blocked stuck unexpected start restart bypass defeat muted overload broken worn slipping
        leak shut_down cycl normal_state abnormal hot. hanging suspended unbolted parked""",
    "person": """operator worker employee technician mechanic. mechanics electrician engineer
        programmer fitter installer integrator cleaner welder driver supervisor assistant helper
        apprentice trainee contractor visitor bystander passer pedestrian colleague collaborator
        coworker co_worker person people staff crew user setter inspector rigger maintainer
        assembler packer somebody someone anyone anybody man. woman mr. mrs. he. she. victim""",
    "hazard": """crush shear cut. cuts sever. severs severed lacerat entangl drawn_in draws_in
        drawing_in trap pinch caught catches impact struck strik hit. hits hitting collid collision
        bump stab. stabs punctur pierc prick abrasi graz scratch scrap. scrapes bruis contusion
        fractur break amputat injur wound harm. hurt kill fatal death eject inject slip. slips
        slipped trip. trips tripped tripping stumbl fall fell shock electrocut arc. flash burn scald
        fire. explo frostbit noise hearing deaf vibration radiation laser dazzl blind fume toxic
        poison inhal breath asphyx suffoc unconscious irritat rash dermat corros splash sting stung
        bite bitten strain sprain twist pain ache fatigue discomfort nip. nips knock pinned pins""",
}
_PATTERNS = {
    element: re.compile(
        " (?:" + "|".join(s.replace("_", " ").replace(".", " ") for s in stems.split()) + ")"
    )
    for element, stems in _STEMS.items()
}
_WORD = re.compile(r"\d+|[^\W\d]+")
_ENGLISH = re.compile(" (?:the|and|of|is|are|with|while|when|during|from|by|into|between) ")
_TELLING = re.compile(
    r" (?:\d+|no|not|never|without|cannot|t|non|un(?!til|der|it)\w{4,}|slight|light|minor|mild"
    r"|small|brief|deep|heav[a-z]+|serious|severe|permanent|major|high|low|full|reduced|slow|fast"
    r"|rare|seldom|often|frequent|daily|tonnes?|tons?|kg|kv|two|three|four|five|ten)(?:ly)?(?= )"
    f"|{_PATTERNS['hazard'].pattern}"
)
# Fewer words than this can be English and have none of those.
_NOTE = 8


def _spaced(text: str) -> str:
    """Each word and number in lower case, with a blank on either side."""
    return " ".join(["", *_WORD.findall(text.lower()), ""])


def telling_words(text: str) -> set[str]:
    """Numbers, negations, and words for harm and its degree: one of them can change a rating."""
    return {word.strip() for word in _TELLING.findall(_spaced(text))}


def missing_elements(text: str) -> list[str] | None:
    """None for a text in another language, of which the lists can say nothing."""
    spaced = _spaced(text)
    missing = [element for element, pattern in _PATTERNS.items() if not pattern.search(spaced)]
    english = (
        _ENGLISH.search(spaced)
        or len(missing) <= 2
        or (spaced.count(" ") <= _NOTE and text.isascii())
    )
    return missing if english else None
