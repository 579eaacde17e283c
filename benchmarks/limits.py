"""Gives the commands files past each limit, and prints the time and memory that a refusal takes.

    python benchmarks/limits.py [WORD]...

Words choose the cases by name. Each command has 4 GB of address space.
"""

import multiprocessing
import os
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import numpy as np
import openpyxl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import cellwarden
import scenes
import sensor_tables
from cellwarden.media.images import to_jpeg

CAP, GB = 4 * 2**30, 2**30
CELL, SIGNALS, HAZARDS = (
    f"import {channel} --name new" for channel in ("cell", "signals", "hazards")
)
PICTURES, TABLES = (CELL, "score cell"), (SIGNALS, "score band")
Maker = Callable[[Path], object]


def text(content: Callable[[], str]) -> Maker:
    return lambda path: path.write_text(content())


def sparse(size: int) -> Maker:
    return lambda path: (path.touch(), os.truncate(path, size))


def png(path: Path) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 1, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(bytes(7501 * 60_000), 1))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + head + rows + chunk(b"IEND", b""))


def video(path: Path, small: int = 0) -> None:
    """So many small frames, and then one of 144 megapixels."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", rate=10, width=64, height=64, pix_fmt="yuvj420p")
        for number, side in enumerate([64] * small + [12_000]):
            packet = av.Packet(to_jpeg(np.zeros((side, side), np.uint8)))
            packet.stream, packet.pts, packet.dts = stream, number, number
            container.mux(packet)


def swelling(name: str, method: int = zipfile.ZIP_DEFLATED, stated: int = 0) -> Maker:
    """With `stated`, the zip's directory gives that size and not the true one."""

    def make(path: Path) -> None:
        with zipfile.ZipFile(path, "w", method) as archive:
            with archive.open(name, "w") as member:
                for _ in range(20):
                    member.write(bytes(2**24))
            archive.getinfo(name).file_size = stated or 20 * 2**24

    return make


def workbook(old: bytes, new: Callable[[], bytes], part: str = "sheet1") -> Maker:
    def make(path: Path) -> None:
        book = openpyxl.Workbook()
        for row in (["description", "a"], ["A fall", 2]):
            book.active.append(row)
        book.save(plain := path.with_name("plain.xlsx"))
        with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", 8) as archive:
            for name in source.namelist():
                data = source.read(name)
                archive.writestr(name, data.replace(old, new()) if part in name else data)

    return make


def repeating_ods(path: Path) -> None:
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" '
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}office:value="1"/>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="a">{row}</table:table-row></table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")


END, FAR = b"</sheetData>", b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
ZIPS = (*PICTURES, "verify", "-w restored restore")
CASES: list[tuple[str, Maker, tuple[str, ...]]] = [
    ("3600-megapixels.png", png, (*PICTURES, "mask cell")),
    ("large.jpg", sparse(GB), PICTURES),
    ("large.avi", video, PICTURES),
    ("growing.avi", partial(video, small=100), PICTURES),
    ("swelling.zip", swelling("a.png"), ZIPS),
    ("understated.zip", swelling("a.png", stated=1000), ZIPS),
    ("understated-bzip2.zip", swelling("a.png", zipfile.ZIP_BZIP2, 1000), ZIPS),
    ("large.csv", sparse(2 * GB), (*TABLES, HAZARDS, CELL)),
    ("wide.csv", text(lambda: ("1," * 100_000 + "1\n") * 100), (*TABLES, HAZARDS)),
    ("one-line.csv", text(lambda: "a,b\n1,2\n" * 100 + "1," * 100_000_000), TABLES),
    ("long-cells.csv", text(lambda: "a,b\n" + ("1" * 100_000 + "x,2\n") * 20), TABLES),
    ("long.csv", text(lambda: "a,b\n" + "1,2\n" * 101_000_000), TABLES),
    ("hazards.csv", text(lambda: "description,risk_index\n" + "A fall,2\n" * 10**7), (HAZARDS,)),
    ("far-cell.xlsx", workbook(END, lambda: FAR + END), (*TABLES, HAZARDS)),
    ("swelling.xlsx", workbook(END, lambda: b" " * 2**29 + END), (SIGNALS, HAZARDS)),
    ("repeating.ods", repeating_ods, (SIGNALS,)),
    ("deep.json", text(lambda: "[" * 1_000_000), (CELL, "layout heat")),
    ("large.json", sparse(GB), (CELL, "layout heat")),
    ("many.json", text(lambda: f"[{'[],' * 100_000_000}[]]"), (CELL,)),
    (
        "deep.xml",
        text(lambda: "<annotation>" + "<a>" * 500_000 + "</a>" * 500_000 + "</annotation>"),
        (CELL,),
    ),
    ("deep.yaml", text(lambda: "names: " + "[" * 1_000_000), (CELL,)),
    ("train.txt", text(lambda: "a\n" * 100_000_000), (CELL,)),
]


def measured(root: Path, words: list[str]) -> str:
    command = [sys.executable, "-m", "cellwarden_app", "-w", "workspace", *words]
    with tempfile.TemporaryFile("w+") as said:
        process = subprocess.Popen(
            ["prlimit", f"--as={CAP}", "--cpu=20", "--core=0", *command],
            cwd=root,
            stdout=said,
            stderr=said,
        )
        _, status, used = os.wait4(process.pid, 0)
        said.seek(0)
        last = said.read().strip().rpartition("\n")[2][:150]
    cost = f"{used.ru_utime + used.ru_stime:4.1f} s {used.ru_maxrss >> 10:5} MB"
    return f"exit {os.waitstatus_to_exitcode(status):3} {cost}  {last}"


def prepare(root: Path) -> None:
    workspace = cellwarden.Workspace(root / "workspace")
    cellwarden.import_files(workspace, "cell", scenes.write_scene(root / "scene"), "cell")
    cellwarden.import_files(workspace, "thermal", root / "scene/test/box", "heat")
    cellwarden.import_files(workspace, "signals", sensor_tables.session(root / "tables"), "band")
    for name in ("cell", "band"):
        cellwarden.train(workspace, name, name)


def apart(work: Maker, path: Path) -> None:
    """In a fork, since a command's peak memory counts that of the process that started it."""
    (process := multiprocessing.get_context("fork").Process(target=work, args=[path])).start()
    process.join()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        apart(prepare, root := Path(scratch))
        for name, make, commands in CASES:
            if any(word in name for word in sys.argv[1:] or [""]):
                apart(make, root / name)
                for words in commands:
                    print(f"{name:22} {words[:14]:14}", measured(root, [*words.split(), name]))
                (root / name).unlink()


if __name__ == "__main__":
    main()
