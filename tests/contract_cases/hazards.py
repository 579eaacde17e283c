from functools import partial

from cellwarden.hazards.examples import examples_of
from registers import demo_hazards

PROBES = ["The robot restarts and crushes the operator.", "A burr scratches a finger.", ""]
QUICK = {"epochs": 2, "units": 8, "augment": "2x"}


def lessons(folder):
    return examples_of(demo_hazards()[::5])


def too_little(examples):
    return examples[:2]


def model_of(fitted):
    return fitted


def outputs(model):
    return [chance for estimate in model.estimate(PROBES) for chance in estimate.probabilities]


def bad_inputs(model):
    return [partial(model.estimate, texts) for texts in ("one text", [None], ["x" * 10_001])]
