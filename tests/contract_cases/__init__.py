"""How the contract test drives each channel's models: a module for each, named after it.

lessons(folder)              what `fit` learns from; `folder` is empty
too_little(lessons)          lessons that `fit` must refuse
QUICK                        settings that keep `fit` short; a model gets those that it has
model_of(fitted)             the model in what `fit` returns
outputs(model)               finite numbers from a few probes
bad_inputs(model)            calls that must each raise InputError
"""
