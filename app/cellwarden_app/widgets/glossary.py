"""What the pages' terms mean. Cards and column heads explain themselves from here."""

import streamlit as st

# A title is explained by the first term that it starts with.
FIGURES = {
    "Misses": "Of the separate events that had to stop the line, the share that did not.",
    "False stops": "Stops during normal work.",
    "Time to alarm": "From the start of an event to the stop signal. The median.",
    "ROC-AUC": "The chance that an unsafe sample scores above a normal one, whatever the "
    "threshold. 1 is perfect, and 0.5 is guessing.",
    "PR-AUC": "Precision, averaged over all thresholds. It is 1 when every unsafe sample scores "
    "above every normal one.",
    "Precision": "Of what was flagged, the share that had to be.",
    "F1": "The share caught and the precision in one figure. 1 is perfect.",
    "AP50-95": "As AP50, averaged over ever stricter overlaps, so it also rewards tight boxes.",
    "AP50": "Average precision of the boxes, where a box is right if it overlaps a labelled one "
    "by half. 1 is perfect.",
    "Placed": "Of the faults that were caught, the share found this near to their mark.",
    "Weighted kappa": "Agreement with the register's ratings, where a far miss costs more than a "
    "near one. 1 is perfect, and 0 is chance.",
    "Majority class": "The accuracy of always guessing the commonest risk index.",
    "Too low": "Estimates that lie two or more steps below the register's risk index.",
    "Cohen's kappa": "Agreement between two people. 1 is full agreement, and 0 is chance.",
    "Mean box IoU": "The area that two boxes share, over the area that they cover together.",
    "Threshold": "A score above it is unsafe. It is set on normal work that the run did not learn.",
    "S F O A": "Severity, frequency of exposure, probability of occurrence and possibility of "
    "avoidance. Together they give the risk index, from 1 to 6.",
    "PLr": "The performance level that a safeguard must reach, from a (lowest) to e.",
    "Residual": "The risk index that is left once the measures are in place.",
}
WORDS = {
    "Channel": "A kind of input: cell (camera), thermal, procedure (work cycles), signals "
    "(sensor tables) or hazards (text).",
    "Recording": "One video, table or series of stills.",
    "Ok, Ko": "Normal work, and a person in the cell. Any other label is an object or a fault.",
    "Split": "A run learns from train, tunes itself on val (and supplementary), and is measured "
    "on test, which chooses nothing.",
    "Run": "One trained model, with its threshold and a record of all that it saw.",
    "Monitor": "One or more runs, watching live cameras or sensors.",
    "Permit": "The monitor's signal to the PLC that the line may run. Any doubt withdraws it.",
    "Intrusion": "One unbroken stretch of unsafe frames.",
    "Leak": "Test data with near copies in another split, which makes figures look too good.",
    "95%": "The range in which the true figure lies, with 95% confidence. More events narrow it.",
    "Encoder": "The network that turns a picture or a text into numbers.",
    "Latent": "Those numbers. Like frames have latents that lie close together.",
    "Synthetic": "Made by a simulator. It shows nothing about a real site.",
}


def meaning(title: str) -> str | None:
    title = title.removeprefix("Validation: ")
    return next((said for term, said in FIGURES.items() if title.startswith(term)), None)


@st.dialog("Glossary", width="large")
def show_glossary() -> None:
    for column, terms in zip(st.columns(2, gap="large"), (WORDS, FIGURES), strict=True):
        column.markdown("\n\n".join(f"**{term}** · {said}" for term, said in terms.items()))
