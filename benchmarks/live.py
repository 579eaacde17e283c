"""The live monitor's targets, against a simulated PLC and with the Live page open.

    python benchmarks/live.py [--seconds 60] [--no-page] [PART ...]

Parts: latency (also heartbeat and memory), faults, still. The footage is the simulated cell,
enlarged to 1080p and coded as H.264 at 30 frames a second.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
from page_timing import dashboard

import cellwarden
from cellwarden.demo.cell import recordings, region_mask
from cellwarden.media.video import read_video, write_video
from cellwarden.monitor import door
from cellwarden.monitor.plc.simulator import SimulatedPlc, free_address

FPS, FULL_HD = 30, (1920, 1080)
RUN = "cell"
ONSET = 2 * FPS
_SHIFT = np.float32([[1, 0, 38], [0, 1, 0]])
SPOILS = {
    "covered": lambda picture: picture // 16,
    "dazzled": lambda picture: cv2.convertScaleAbs(picture, alpha=4),
    "blurred": lambda picture: cv2.GaussianBlur(picture, (0, 0), 5),
    "moved": lambda picture: cv2.warpAffine(
        picture, _SHIFT, (640, 360), borderMode=cv2.BORDER_REFLECT
    ),
}


def footage(day: int, fps: float, frames: int) -> list[np.ndarray]:
    recording = replace(recordings()[day], fps=fps, length=frames, visits=())
    return [shot.picture for shot in recording.shots()]


def prepare(folder: Path) -> cellwarden.Workspace:
    workspace = cellwarden.Workspace(folder / "workspace")
    if not (workspace.folder / "runs").exists():
        for day in range(4):
            write_video(folder / f"train/ok/day{day}.mp4", footage(day, 3, 50), 3, crf=14)
        cellwarden.import_files(
            workspace, "cell", folder / "train/ok", "cell", label="ok", split="train"
        )
        cellwarden.set_mask(workspace, "cell", region_mask())
        cellwarden.train(workspace, "cell", RUN)
        calm = footage(1, FPS, 5 * FPS)
        write_video(folder / "calm.mp4", calm, FPS, crf=18)
        write_video(folder / "1080p.mp4", (cv2.resize(p, FULL_HD) for p in calm), FPS, crf=20)
    return workspace


class Monitor:
    def __init__(self, workspace: cellwarden.Workspace, *options: object) -> None:
        command = [sys.executable, "-m", "cellwarden_app", "-w", workspace.folder, "monitor", RUN]
        self.process = subprocess.Popen(
            list(map(str, [*command, *options, "--json"])), stdout=subprocess.PIPE
        )
        self.lines: list[bytes] = []
        self._reader = threading.Thread(target=self.lines.extend, args=[self.process.stdout])
        self._reader.start()

    def __enter__(self) -> "Monitor":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()

    def played(self) -> list[dict]:
        self._reader.join()
        return [json.loads(line) for line in self.lines[1:]]


def wait(condition: object, seconds: float = 60) -> float | None:
    """How long it took, or None if it did not happen."""
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > seconds:
            return None
        time.sleep(0.002)
    return time.monotonic() - started


def family(pid: int) -> list[int]:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [
        pid,
        *(int(child) for task in tasks for child in (task / "children").read_text().split()),
    ]


def megabytes(pids: list[int]) -> float:
    pages = (int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
    return sum(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


def latency(workspace: cellwarden.Workspace, folder: Path, asked: argparse.Namespace) -> None:
    address = free_address(asked.protocol)
    flips, last = [], [False]

    def scanned(outputs: object, now: float) -> None:
        if outputs.heartbeat != last[0]:
            last[0] = outputs.heartbeat
            flips.append(now)

    with ExitStack() as stack:
        stack.enter_context(SimulatedPlc(address, scanned=scanned, scan_s=0.004))
        options = "--source", folder / "1080p.mp4", "--loop", "--plc", address
        monitor = stack.enter_context(Monitor(workspace, *options))
        wait(lambda: flips)
        if shown := asked.page and stack.enter_context(dashboard(workspace, "live")):
            shown.page.wait_for_selector("canvas[data-shown]", timeout=120_000)
        session, steps = door.find_running(workspace), max(2, round(asked.seconds / 60))
        time.sleep(min(8, asked.seconds))
        start, first = time.monotonic(), len(monitor.lines)
        print("Seconds  Frame to PLC write: median, 99% (ms)  Monitor, dashboard, page (MB)")
        for _ in range(steps):
            time.sleep(asked.seconds / steps)
            status = door.get_status(workspace, session)
            memory = [megabytes(family(monitor.process.pid))]
            if shown:
                memory += [
                    megabytes([shown.pid]),
                    shown.page.evaluate("performance.memory.usedJSHeapSize") / 2**20,
                ]
            print(
                f"{time.monotonic() - start:7.0f}  {status.median_ms:6.1f} {status.p99_ms:6.1f}"
                f"{'':25}{'  '.join(f'{mb:.0f}' for mb in memory)}"
            )
        lines = [json.loads(line) for line in monitor.lines[first:]]
        beats = [start, *(at for at in flips if at > start), time.monotonic()]
    ms = [line["ms"] for line in lines if line["ms"]]
    gaps = np.diff(beats) * 1000
    print(f"A row covers the last 2,000 frames. Judged {len(ms) / asked.seconds:.1f} a second.")
    print(
        "Decoded frame to decision, all frames: median {:.1f} ms, 99% {:.1f} ms".format(
            *np.percentile(ms, [50, 99])
        )
    )
    print(
        f"Heartbeat at a PLC that scans every 4 ms: longest gap {gaps.max():.1f} ms, "
        f"{(gaps > 40).sum()} of {len(gaps)} over 40 ms"
    )
    print(
        "Faults:", sorted({line["reason"] for line in lines if line["state"] == "fault"}) or "none"
    )


def spoiled_films(folder: Path) -> dict[str, Path]:
    calm = [frame.picture() for frame in read_video(folder / "calm.mp4", "calm")][: ONSET + 40]
    before, after = calm[:ONSET], calm[ONSET:]
    films = {name: before + [spoil(p) for p in after] for name, spoil in SPOILS.items()}
    films["frozen"] = before + [after[0]] * len(after)
    for name, pictures in films.items():
        write_video(folder / f"{name}.mp4", pictures, FPS, crf=18)
    for name, size, gap in (("lost", (640, 360), FPS), ("resized", (320, 180), 0)):
        with av.open(str(folder / f"{name}.mkv"), "w") as container:
            stream = container.add_stream(
                "mjpeg", rate=FPS, width=640, height=360, pix_fmt="yuvj420p"
            )
            for number, picture in enumerate(calm):
                late = number >= ONSET
                packet = av.Packet(
                    cv2.imencode(
                        ".jpg", cv2.resize(picture[..., ::-1], size if late else (640, 360))
                    )[1].tobytes()
                )
                packet.stream, packet.time_base = stream, 1 / stream.average_rate
                packet.pts = packet.dts = number + gap * late
                container.mux(packet)
    return {name: folder / f"{name}.mp4" for name in films} | {
        n: folder / f"{n}.mkv" for n in ("lost", "resized")
    }


def faults(workspace: cellwarden.Workspace, folder: Path, asked: argparse.Namespace) -> None:
    print("Injected           The PLC stops the line after  Reason")

    def show(name: str, seconds: float | None, reason: str) -> None:
        if seconds is not None and seconds < 0:
            reason += " (before the injection: is the machine busy?)"
        print(f"{name:19}{'NEVER' if seconds is None else f'{seconds * 1000:.0f} ms':30}{reason}")

    for name, film in spoiled_films(folder).items():
        changes = []
        with SimulatedPlc(
            free_address(asked.protocol), changed=lambda line, to=changes: to.append(time.time())
        ) as plc:
            lines = Monitor(workspace, "--source", film, "--plc", plc.address).played()
        start = min(
            line["time"] - line["ms"] / 1000 - line["time_s"] for line in lines if line["ms"]
        )
        reason = next((line["reason"] for line in lines if line["state"] == "fault"), "NO FAULT")
        onset = start + (ONSET - (name == "lost")) / FPS
        show(name, changes[1] - onset if len(changes) > 1 else None, reason)

    blows = {
        "kill -9 worker": (True, signal.SIGKILL),
        "kill -STOP worker": (True, signal.SIGSTOP),
        "kill -9": (False, signal.SIGKILL),
        "kill -STOP": (False, signal.SIGSTOP),
    }
    for name, (of_worker, blow) in blows.items():
        with SimulatedPlc(free_address(asked.protocol)) as plc:
            options = "--source", folder / "calm.mp4", "--loop", "--plc", plc.address
            with Monitor(workspace, *options) as monitor:
                assert wait(lambda plc=plc: plc.line.running), "the line did not start"
                time.sleep(1)
                pids = family(monitor.process.pid)
                [worker] = [p for p in pids if b"worker" in Path(f"/proc/{p}/cmdline").read_bytes()]
                os.kill(worker if of_worker else pids[0], blow)
                show(name, wait(lambda plc=plc: not plc.line.running, 5), plc.line.reason)
                os.kill(worker, signal.SIGKILL) if blow == signal.SIGSTOP else None


def still(workspace: cellwarden.Workspace, folder: Path, asked: argparse.Namespace) -> None:
    scene, rng = footage(1, FPS, 1)[0], np.random.default_rng(0)
    for crf, noise in ((18, 2), (23, 2), (28, 1)):
        grain = (rng.normal(0, noise, scene.shape) for _ in range(8 * FPS))
        pictures = ((scene + more).round().clip(0, 255).astype(np.uint8) for more in grain)
        write_video(folder / "still.mp4", pictures, FPS, crf)
        lines = Monitor(workspace, "--source", folder / "still.mp4").played()
        wrong = [line["reason"] for line in lines if line["state"] == "fault"]
        print(
            f"Still, noise {noise}, H.264 at CRF {crf}: {len(wrong)} of {len(lines)} faults",
            *set(wrong),
        )


if __name__ == "__main__":
    parts = {"latency": latency, "faults": faults, "still": still}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seconds", type=float, default=60, help="of the part latency")
    parser.add_argument("--protocol", choices=["modbus", "s7", "opc.tcp"], default="s7")
    parser.add_argument("--page", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--folder", type=Path, help="keeps the footage and the run for next time")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = asked.folder or Path(scratch)
        workspace = prepare(folder)
        for part in asked.parts:
            parts[part](workspace, folder, asked)
