"""Small sensor tables for tests."""

import numpy as np

NAMES = ("grip", "wrist", "thumb")


def work(rows, seed):
    """A 2 s cycle at 20 rows a second."""
    random = np.random.default_rng(seed)
    phase = np.arange(rows)[:, None] * np.pi / 20 + [0, 1, 2] + random.uniform(0, 6)
    return (3 + np.sin(phase) + random.normal(0, 0.05, phase.shape)).round(3)


def write(path, values, names=NAMES, rate=20, **more):
    columns = {"time": np.arange(len(values)) / rate} if rate else {}
    columns |= dict(zip(names, values.T, strict=True)) | more
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def session(folder):
    """Three normal repetitions, and one in which the wrist jumps from row 200 to row 300."""
    for repetition in (1, 2, 3):
        write(folder / f"p01_lift_rep{repetition}.csv", work(400, repetition))
    values, rows = work(400, 9), np.arange(400)
    values[200:300, 1] += 3
    write(folder / "p01_slip_rep1.csv", values, anomaly=1 * ((rows >= 200) & (rows < 300)))
    return folder
