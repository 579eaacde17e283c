"""The round trip against a real server."""

import json
from itertools import count

import httpx
import pytest

import cellwarden
from cellwarden import InputError, Workspace, import_files
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.label_history import standing_words
from cellwarden_annotations.classes import set_up
from cellwarden_annotations.label_studio import fetch, send
from label_files import PICTURE, boxes, choice, column, frames, rectangle, write
from label_studio_server import Person, running


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with running(tmp_path_factory.mktemp("label-studio")) as address:
        yield address


@pytest.fixture(scope="module")
def ann(url):
    return Person(url, "ann@example.com")


@pytest.fixture(scope="module")
def ben(url, ann):
    return Person(url, "ben@example.com")


def stills(workspace, channel, name, number=3):
    files = {f"day_{n}.png": PICTURE for n in range(number)}
    folder = write(workspace.folder.parent / "in", files)
    import_files(workspace, channel, folder, name)
    return folder


def tasks(person, sent):
    return list(person.sdk.tasks.list(project=sent.project, page_size=500))


def test_boxes_come_back_once_with_their_authors(workspace, url, ann, ben, tmp_path):
    folder = stills(workspace, "thermal", "yard")
    sent = send(workspace, "yard", url, ann.token)
    first, second, third = tasks(ann, sent)
    shown = httpx.get(
        url + first.data["image"], headers=ann.sdk.get_auth_headers(), trust_env=False
    )
    assert shown.content.startswith(b"\xff\xd8")
    drawn = ann.sdk.annotations.create(first.id, result=[rectangle("person", 25, 25, 25, 50)])
    ben.sdk.annotations.create(second.id, result=[])
    ben.sdk.annotations.create(third.id, result=[], was_cancelled=True)

    assert fetch(workspace, "yard", url, ann.token).annotations == 2
    assert list(boxes(workspace, "yard").values()) == [[("person", 40, 30, 80, 90)], [], None]
    before = get_dataset(workspace, "yard")
    words = standing_words(workspace, before, [1, 2])
    assert [(w.annotator, w.origin) for [w] in words.values()] == [
        ("ann@example.com", "label-studio"),
        ("ben@example.com", "label-studio"),
    ]
    assert send(workspace, "yard", url, ann.token).frames == 0
    assert fetch(workspace, "yard", url, ben.token).annotations == 0
    assert (len(tasks(ann, sent)), get_dataset(workspace, "yard")) == (3, before)

    ann.sdk.annotations.update(drawn.id, result=[rectangle("robot", 0, 0, 50, 50)])
    assert fetch(workspace, "yard", url, ann.token).annotations == 1
    assert boxes(workspace, "yard")["day_0.png"] == [("robot", 0, 0, 80, 60)]

    # The server's own JSON export says the same: nothing new here, and all of it elsewhere.
    export = write(tmp_path, {"p.json": ann.sdk.projects.exports.as_json(sent.project)}) / "p.json"
    assert import_files(workspace, "thermal", export, "yard").annotations == 0
    elsewhere = Workspace(tmp_path / "elsewhere")
    import_files(elsewhere, "thermal", [export, folder], "yard")
    assert boxes(elsewhere, "yard") == boxes(workspace, "yard")

    for kind in ("YOLO_WITH_IMAGES", "COCO"):
        packed = ann.sdk.projects.exports.download_sync(sent.project, export_type=kind)
        write(tmp_path, {"export.zip": b"".join(packed)})
        for path in (folder, tmp_path / "export.zip"):
            import_files(elsewhere, "thermal", path, kind)
        assert boxes(elsewhere, kind) == boxes(workspace, "yard")


def test_suggestions_skip_test_frames_and_are_recorded_as_such(trained, url, ann):
    assert send(trained, "bench", url, ann.token, splits=["test"]).frames == 54
    set_up(trained, "bench", types=["drill", "$5 part"])
    sent = send(trained, "bench", url, ann.token, run="first")
    assert (sent.frames, sent.suggestions, sent.withheld) == (90, 90, 54)
    offered = ann.sdk.projects.get(sent.project).parsed_label_config["label"]["labels"]
    assert set(offered) == {"ok", "ko", "box", "drill", "$5 part"}
    listed = tasks(ann, sent)
    assert {(t.data["split"], len(t.predictions)) for t in listed} == {("train", 1), ("test", 0)}

    task = next(t for t in listed if t.data["name"] == "train/ko/monday_0025.jpg")
    ann.sdk.annotations.create(task.id, result=task.predictions[0].result)
    fetch(trained, "bench", url, ann.token)
    [item] = [i.id for i, *_ in frames(trained, "bench") if i.name == task.data["name"]]
    [word] = standing_words(trained, get_dataset(trained, "bench"), [item])[item]
    assert (word.label, word.run, word.annotator) == ("ko", "first", "ann@example.com")

    set_up(trained, "bench", suggest_on_test=True)
    again = [send(trained, "bench", url, ann.token, run="first") for _ in range(2)]
    assert [(sent.frames, sent.suggestions) for sent in again] == [(0, 54), (0, 0)]


@pytest.mark.parametrize("cut_at", [1, 2, 3])
def test_a_cut_connection_doubles_nothing(workspace, url, ann, monkeypatch, cut_at):
    """The answer is lost after the server has made the project, the files, or the tasks."""
    name, posts, deliver = f"cut {cut_at}", count(1), httpx.Client.send
    stills(workspace, "cell", name)

    def cut(client, request, **options):
        answer = deliver(client, request, **options)
        if request.method == "POST" and "/projects" in request.url.path and next(posts) == cut_at:
            raise httpx.ReadError("connection reset")
        return answer

    monkeypatch.setattr(httpx.Client, "send", cut)
    with pytest.raises(InputError, match="connection reset"):
        send(workspace, name, url, ann.token)
    sent = send(workspace, name, url, ann.token)
    assert [task.data["frame"] for task in tasks(ann, sent)] == [0, 1, 2]
    assert (
        sum(file.file.endswith(".jpg") for file in ann.sdk.files.list(sent.project, all_=True)) == 3
    )
    assert sum(project.title.startswith(name) for project in ann.sdk.projects.list()) == 1


def test_an_unknown_label_stops_the_fetch_and_a_clash_waits(workspace, url, ann, ben):
    stills(workspace, "cell", "line")
    first, second, _ = tasks(ann, send(workspace, "line", url, ann.token))
    ann.sdk.annotations.create(first.id, result=[choice("ok")])
    ben.sdk.annotations.create(first.id, result=[choice("ko")])
    ben.sdk.annotations.create(second.id, result=[choice("Forklift")])
    before = get_dataset(workspace, "line")
    with pytest.raises(InputError, match=f"task {second.id}: 'forklift' is not a label of 'line'"):
        fetch(workspace, "line", url, ann.token)
    assert get_dataset(workspace, "line") == before
    assert fetch(workspace, "line", url, ann.token, new_labels=True).in_doubt == 1
    assert list(column(workspace, "label", "line").values()) == [None, "forklift", None]


def test_a_project_of_the_user_s_own_is_fetched_by_file_name(workspace, url, ann):
    stills(workspace, "cell", "own")
    choices = '<Choices name="c" toName="p"><Choice value="Good"/></Choices>'
    config = f'<View><Image name="p" value="$photo"/>{choices}</View>'
    project = ann.sdk.projects.create(title="Mine", label_config=config)
    for name in ("day_1.png", "other.png"):
        task = ann.sdk.tasks.create(project=project.id, data={"photo": f"/data/0a1b2c3d-{name}"})
        ann.sdk.annotations.create(task.id, result=[choice("Good")])
    page = f"{url}/projects/{project.id}/data?tab=2"
    assert fetch(workspace, "own", page, ann.token).strangers == 1
    assert list(column(workspace, "label", "own").values()) == [None, "ok", None]
    with pytest.raises(InputError, match="not set up by Cellwarden"):
        send(workspace, "own", page, ann.token)
    with pytest.raises(InputError, match="no project for 'own'"):
        fetch(workspace, "own", url, ann.token)


def test_the_commands_keep_the_token_to_themselves(workspace, cli, url, ann, monkeypatch):
    stills(workspace, "cell", "secret")
    monkeypatch.setenv("LABEL_STUDIO_URL", url)
    for wrong in ("0123456789abcdef", ann.token[:-8] + "a" * 8):
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", wrong)
        said = cli(workspace, "label-studio", "send", "secret", code=2).stderr
        assert "refused the token" in said
        assert wrong not in said
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", ann.token)
    sent = json.loads(cli(workspace, "label-studio", "send", "secret", "--json").stdout)
    task = next(iter(ann.sdk.tasks.list(project=sent["project"])))
    ann.sdk.annotations.create(task.id, result=[choice("ko")])
    assert "Fetched 1 new annotation " in cli(workspace, "label-studio", "fetch", "secret").stdout
    with workspace.read() as db:
        assert ann.token not in str(db.execute("FROM audit").fetchall())
    files = [path for path in workspace.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if ann.token.encode() in path.read_bytes()]
    assert cellwarden.verify(workspace) == []
