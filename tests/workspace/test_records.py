import duckdb
from pydantic import BaseModel

import cellwarden
from cellwarden.workspace.datasets import create_dataset, get_dataset, teaches_the_same
from cellwarden.workspace.records import Ledger


class Note(BaseModel, frozen=True):
    text: str


NOTES, LESSONS = Ledger("note", Note), Ledger("lesson", Note, teaches=True)


def put(workspace, ledger, dataset=None, **texts):
    with workspace.write("note") as write:
        ledger.put(write, {k: text and Note(text=text) for k, text in texts.items()}, dataset)


def test_the_last_word_holds_in_the_first_order_and_the_rest_is_history(workspace):
    put(workspace, NOTES, a="1", b="2", c="3")
    put(workspace, NOTES, b=None, a="4")
    assert list(NOTES.values(workspace).items()) == [("a", Note(text="4")), ("c", Note(text="3"))]
    history = NOTES.history(workspace, "b")
    assert [(k.value, k.author) for k in history] == [(Note(text="2"), "tester"), (None, "tester")]
    assert cellwarden.verify(workspace) == []


def test_a_dataset_s_records_are_part_of_its_version(workspace):
    with workspace.write("import") as write:
        first = create_dataset(write, "register", "hazards")
    put(workspace, NOTES, first, a="1")
    second = get_dataset(workspace, "register")
    put(workspace, LESSONS, first, a="2")
    third = get_dataset(workspace, "register")
    assert [len(LESSONS.values(workspace, d)) for d in (first, second, third)] == [0, 0, 1]
    assert NOTES.values(workspace) == {}
    assert teaches_the_same(workspace, first, second)
    assert not teaches_the_same(workspace, second, third)


def test_a_workspace_of_format_1_opens_whole(workspace, scene):
    cellwarden.import_files(workspace, "cell", scene, "bench")
    before = get_dataset(workspace, "bench")
    with duckdb.connect(workspace.folder / "cellwarden.duckdb") as db:
        db.execute("DROP TABLE records; UPDATE format SET version = 1")
    opened = cellwarden.Workspace(workspace.folder)
    assert get_dataset(opened, "bench") == before
    assert cellwarden.verify(opened) == []
