"""The manual's examples. Every command is parsed, and those that need little are run."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import cellwarden
import registers
import scenes
import sensor_tables
from cellwarden.hazards.writing import as_workbook
from cellwarden.registry import CHANNELS, get_model
from cellwarden.training import read_settings
from cellwarden_app.cli import app
from cellwarden_app.cli.console import read_pairs

ROOT = Path(__file__).parents[1]
PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page].read_text(), re.S | re.M)
    return [text for kind, text in found if (kind or "sh") == language]


def commands(page):
    """The words after each `cellwarden`. A synopsis is taken with all its options."""
    text = "\n".join(blocks(page, "sh")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|&&|=\.\.\.) *cellwarden ([^&\n]*)", text, re.M)
    plain = (re.sub(r"[\[\]]|\.\.\.|\|\w+", "", line) for line in lines if "COMMAND" not in line)
    return [shlex.split(line, comments=True) for line in plain]


@pytest.fixture(scope="module")
def parser():
    """The real command line, which only hands back what it has understood."""

    def disarmed(command):
        command.callback = lambda **given: given
        for below in getattr(command, "commands", {}).values():
            disarmed(below)
        return command

    return disarmed(get_command(app))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_and_commands_are_understood(page, parser):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page].read_text())
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
    for words in commands(page):
        given = parser.main(words, standalone_mode=False)
        if "train" in words and given.get("model") and given["set_"]:
            [channel] = [c for c in CHANNELS.values() if given["model"] in c.models]
            settings = get_model(channel.name, given["model"]).Settings
            read_settings(channel, settings, read_pairs(given["set_"]))


def test_the_reference_names_every_command_and_only_their_own_options(parser):
    table = re.findall(r"^\| (`[^|]*) \|[^|]*\|[^|]*\|$", PAGES["reference"].read_text(), re.M)
    named = {usage.split()[0]: usage for cell in table for usage in re.findall("`(.*?)`", cell)}
    assert named.keys() == parser.commands.keys()
    for name, usage in named.items():
        parts = parser.commands[name].params
        options = {option for part in parts for option in (*part.opts, *part.secondary_opts)}
        assert set(re.findall("--[a-z-]+", usage)) <= options, usage


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Runs a page's Python, or its commands but for those that match `but`. Returns the output."""
    monkeypatch.chdir(tmp_path)
    names = {}

    def run(page, language, but="^$", **renamed):
        def own(text):
            for new, old in renamed.items():
                text = re.sub(old, new.replace("_", "-"), text)
            return text

        if language == "python":
            for example in blocks(page, language):
                exec(own(example), names)
        for words in commands(page) if language == "sh" else ():
            if not re.search(but, " ".join(words)):
                assert not app(list(map(own, words)), standalone_mode=False), words
        return capsys.readouterr().out

    return run


def test_the_examples_on_a_cell_run_one_after_another(follow, scene):
    shutil.copytree(scene, "footage", ignore=shutil.ignore_patterns("monday*"))
    assert follow("reference", "python").startswith("Caught 2 of 2 intrusions")
    assert "press-1" in follow("comparing", "python", press="press-cell")
    assert follow("checking", "python", press="press-cell")

    for day, count in (("monday", 201), ("tuesday", 6), ("friday", 7), ("saturday", 8)):
        scenes.write_video(Path(f"{day}.mp4"), [scenes.frame(count + n) for n in range(count)], 30)
    scenes.write_stills(Path("walks"), "walk", range(3), "ko")
    scenes.save(Path("inside.png"), np.full((120, 160), 255, np.uint8))
    assert '"unsafe": false' in follow("commissioning", "sh", but="^(train|evaluate)")
    assert "Added 0" in follow("README", "sh", but="^(train|serve|monitor|demo|evidence)")
    assert "'start': 1" in follow("live", "python", press_1=r"\bpress\b", saturday="shift")

    follow("annotating", "sh", but="heat|--run", press="line-3")
    assert "Labelled 24 frames" in follow("annotating", "python", press="line-3")


def test_the_examples_on_signals_run(follow):
    shutil.copy(sensor_tables.session(Path("work")) / "p01_slip_rep1.csv", "today.csv")
    assert "wrist" in follow("signals", "sh", but="grips")
    assert "True" in follow("signals", "python")


def test_the_examples_on_hazards_run(follow, monkeypatch):
    monkeypatch.setenv("CELLWARDEN_WORKSPACE", "plant")
    rows = [[hazard.description, hazard.risk_index] for hazard in registers.demo_hazards()[:20]]
    Path("register.xlsx").write_bytes(as_workbook({"A": [["description", "risk_index"], *rows]}))
    Path("new-hazards.csv").write_text("description\nA burr cuts a finger.\n")
    assert '"needs_assessor"' in follow("hazards", "sh")
    follow("hazards", "python")
    assert cellwarden.verify(cellwarden.Workspace("plant")) == []


def test_every_python_example_is_among_those_that_are_run():
    run = re.findall(r'follow\("([\w-]+)", "python"', Path(__file__).read_text())
    assert {page for page in PAGES if blocks(page, "python")} == set(run)
