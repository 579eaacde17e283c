"""Kills each writing command at many moments, and runs it on a disk filled to many levels.

    unshare --map-root-user --mount python benchmarks/breaking.py [TRIALS] [WORD]...

The disk is a tmpfs that only this process sees. Words choose the commands to break. After each
trial the workspace must verify, hold all of the command's work or none, and take the command again.
"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import breaking
import scenes

MORE = [
    "import cell ../shift.mp4 --name cell --label ok",
    "mask cell ../mask.png",
    "labels set cell ko monday:3-9",
    "labels undo cell",
    "--user ben labels accept cell monday:20-25",
    "hazards add register Noise",
    "case criteria band --set miss_rate=0.02",
    "accounts oidc https://127.0.0.1 --client-id a",
    "accounts set ana --role admin --oidc",
    "monitor run --source ../tables/p01_lift_rep1.csv --save band",
    "export cell --format yolo --out yolo",
    "export band --format csv --out band.zip",
    "export register --format xlsx --out register",
    "train cell --name cell",
]
# A write takes room for a while, beyond what it adds: a log, a checkpoint, a copy to verify.
_PASSING_BYTES = 3 * 2**20


def main(trials: int, chosen: list[str]) -> None:
    rng, tally = random.Random(0), Counter[str]()

    def attempts(words: str, seconds: float, added: int) -> Iterator[dict[str, float]]:
        for number in range(trials if any(word in words for word in chosen) else 0):
            # One in each stretch of the range, so that few trials still cover it.
            share = (number + rng.random()) / trials
            yield {"kill_after": seconds * (0.2 + 0.8 * share)}
            yield {"free": int((max(0, added) + _PASSING_BYTES) * share**3)}

    with tempfile.TemporaryDirectory() as scratch:
        breaking.prepare(root := Path(scratch))
        scenes.write_video(root / "shift.mp4", [scenes.frame(n) for n in range(100, 160)])
        scenes.save(root / "mask.png", scenes.frame(0))
        (disk := root / "disk").mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", disk], check=True)
        try:
            commands = [*breaking.COMMANDS[:-1], *MORE, breaking.COMMANDS[-1]]
            bench = breaking.Bench(root, disk)
            for words, how, fault in bench.break_all(commands, attempts):
                tally.update([*how, *["faults"] * bool(fault)])
                if fault:
                    print(f"{words}, {how}: {fault}", flush=True)
        finally:
            subprocess.run(["umount", disk], check=True)
    print(f"{tally['kill_after']} kills, {tally['free']} full disks: {tally['faults']} faults.")
    print(f"{bench.repeated} were cut short, kept nothing, and were run again.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10, sys.argv[2:] or [""])
