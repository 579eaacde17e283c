import numpy as np

import cellwarden
import scenes
from cellwarden.cell.pasting import paste, person


def test_passers_by_in_the_ok_footage_do_not_blind_the_run(workspace, tmp_path):
    """Too many for screening: every fifth frame has someone new on a walkway at the left."""
    rng, walkway = np.random.default_rng(0), np.arange(scenes.WIDTH)[None] < 50
    for number in range(30):
        picture = scenes.frame(number)
        if number % 5 == 3:
            picture, _ = paste(picture, person(rng), 0.5, rng, walkway)
        scenes.save(tmp_path / f"ok/day{number // 10}_{number:03d}.png", picture)
    cellwarden.import_files(workspace, "cell", tmp_path / "ok", "cell", label="ok", split="train")
    run = cellwarden.train(workspace, "cell", "run")
    monitor = cellwarden.Monitor(workspace, "run")
    assert "Expect false stops" in run.summary
    assert run.record.rule.false_alarm_rate > 0.05
    assert all(monitor.judge(scenes.frame(n, "ko")).unsafe for n in range(500, 510))
    assert not any(monitor.judge(scenes.frame(n)).unsafe for n in range(500, 510))
