from dataclasses import replace
from functools import partial

import numpy as np

import cellwarden
import work_cycles
from cellwarden.procedure.judgement import judge_cycle
from cellwarden.procedure.training import lessons_of
from cellwarden.workspace.datasets import get_dataset

QUICK = work_cycles.QUICK | {"span": 5, "epochs": 1, "steps_per_epoch": 2}
PROBE = work_cycles.timed(work_cycles.pictures(50, order=(1, 0)))


def lessons(folder):
    workspace = cellwarden.Workspace(folder / "workspace")
    cellwarden.import_files(
        workspace, "procedure", work_cycles.write_line(folder / "line", 3), "line"
    )
    return lessons_of(workspace, get_dataset(workspace, "line"))


def too_little(lessons):
    return replace(lessons, correct=lessons.correct[:2])


def model_of(fitted):
    return fitted.model


def outputs(model):
    return [judge_cycle(model, PROBE).score, model.threshold]


def bad_inputs(model):
    wrong = [np.zeros((0, 0, 3), np.uint8), np.zeros((120, 160, 3)), np.zeros(9, np.uint8)]
    return [partial(model.follow().see, picture, 0.0) for picture in wrong]
