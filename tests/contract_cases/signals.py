import numpy as np

from cellwarden.signals.detector import Lessons, Work

QUICK = {"trees": 10}
PROBES = np.random.default_rng(1).normal(0, 2, (60, 3))


def lessons(folder):
    random = np.random.default_rng(0)
    return Lessons([Work(random.normal(size=(150, 3)), "lift", str(n)) for n in range(3)], 10.0)


def too_little(lessons):
    return Lessons([Work(lessons.work[0].values[:10])], 10.0)


def model_of(fitted):
    return fitted.model


def outputs(model):
    return model.follow()(PROBES).scores


def bad_inputs(model):
    return [lambda: model.follow()(PROBES[:, :2]), lambda: model.follow()(PROBES * np.nan)]
