"""The hazards channel's figures: five-fold cross-validation of a register, and scoring speed.

    python benchmarks/hazards.py ../shared/data/hazards/ihm.csv [--model lstm] [--shuffles 5]

The register needs a description and a rating in each row.
"""

import argparse
import csv
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from commands import cost_of

import cellwarden
from cellwarden.hazards.examples import ENOUGH, Example, indices_of
from cellwarden.hazards.metrics import Agreement
from cellwarden.hazards.validating import Trial, cross_validate, try_on

ROWS = 10_000


def show(title: str, repeats: list[list[Trial]]) -> None:
    found = [
        Agreement.of(
            indices_of([trial.example for trial in trials]),
            np.array([trial.estimate.risk_index for trial in trials]),
        )
        for trials in repeats
    ]
    print(title)
    for name in ("kappa", "too_low_by_two", "accuracy", "acceptable_rate", "ri_dis"):
        values = [getattr(agreement, name) or 0 for agreement in found]
        print(f"  {name:16} {np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})")
    every = [trial for trials in repeats for trial in trials]
    truth = indices_of([trial.example for trial in every])
    chances = np.array([trial.estimate.probabilities for trial in every])
    right = truth == [trial.estimate.risk_index for trial in every]
    kept = np.array([not trial.estimate.needs_assessor for trial in every])
    print(f"  accuracy of the majority class {np.mean(truth == [t.majority for t in every]):.3f}")
    print(
        f"  accuracy of the likeliest index {np.mean(chances.argmax(1) + 1 == truth):.3f}, ", end=""
    )
    print(f"whose mean probability is {chances.max(1).mean():.3f}")
    print(f"  no assessor asked for {kept.mean():.1%}: accuracy {right[kept].mean():.3f}, ", end="")
    print(f"against {right[~kept].mean():.3f} for the rest", flush=True)


def time_scoring(monitor: cellwarden.Monitor, examples: list[Example], folder: Path) -> None:
    spans = []
    for example in examples[:101]:
        started = time.perf_counter()
        cellwarden.estimate_risk(monitor, example.text)
        spans.append((time.perf_counter() - started) * 1000)
    slow = np.quantile(spans[1:], 0.95)
    print(f"One description, warm: median {statistics.median(spans[1:]):.1f} ms, 95% {slow:.1f} ms")

    # Half of one description and half of another, so that no two rows are the same.
    words = [example.text.split() for example in examples]
    pairs = ((words[n % len(words)], words[n // len(words)]) for n in range(ROWS))
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([" ".join(a[: len(a) // 2] + b[len(b) // 2 :])] for a, b in pairs)
        csv.writer(file).writerows([["description"], *rows])
    cost = cost_of(monitor.workspace.folder, "score", "run", folder / "rows.csv", "--json")
    print(f"score --json, {cost.lines:,} rows, from start to end: {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("register", type=Path, nargs="?", default="../shared/data/hazards/ihm.csv")
    parser.add_argument("--model", default="precedent")
    parser.add_argument("--encoder", action="append", default=[])
    parser.add_argument("--shuffles", type=int, default=5)
    parser.add_argument("--no-timing", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace = cellwarden.Workspace(Path(folder, "workspace"))
        cellwarden.import_files(workspace, "hazards", asked.register, "register")
        run = cellwarden.train(
            workspace, "register", "run", model=asked.model, encoders=asked.encoder
        )
        print(run.summary, flush=True)
        monitor = cellwarden.Monitor(workspace, "run")
        model, examples = monitor.model, list(monitor.model.precedents.examples)
        settings = [model.Settings(seed=seed) for seed in range(asked.shuffles)]
        if settings:
            folds = [cross_validate(model, examples, own) for own in settings]
            show(f"Five-fold cross-validation, mean and range of {len(folds)} shuffles", folds)
            small = []
            for own in settings:
                order = np.random.default_rng(own.seed).permutation(len(examples))
                shuffled = [examples[at] for at in order]
                small.append(try_on(model.refit(shuffled[:ENOUGH], own), shuffled[ENOUGH:]))
            show(f"Trained on {ENOUGH} hazards, tested on the rest", small)
        if not asked.no_timing:
            time_scoring(monitor, examples, Path(folder))


if __name__ == "__main__":
    main()
