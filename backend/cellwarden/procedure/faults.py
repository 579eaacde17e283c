"""The faults that a model can name. A dataset may label others."""

MISSING = "missing"
EXCHANGED = "exchanged"
UNFINISHED = "unfinished"
UNFIXED = "unfixed"
# For a model that sees something wrong and cannot say what.
UNEXPECTED = "unexpected"
# Until a cycle ends, a missing step may yet be made up for.
OUT_OF_ORDER = "out-of-order"

WORDS = {
    MISSING: "a step is missing",
    EXCHANGED: "steps are exchanged",
    UNFINISHED: "the cycle is unfinished",
    UNFIXED: "a part is left in the wrong state",
    UNEXPECTED: "the work is not as predicted",
    OUT_OF_ORDER: "a step is missing or out of order",
}
