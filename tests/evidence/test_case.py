import pytest

import cellwarden
import scenes
import warm_scenes
from cellwarden import InputError
from cellwarden.access.accounts import set_account
from cellwarden.evidence import findings, samples
from cellwarden.evidence.assurance import assure
from cellwarden.evidence.case import link_hazard
from cellwarden.evidence.cited import cite
from cellwarden.evidence.criteria import Criteria, set_criteria
from cellwarden.evidence.distance import Machine, set_machine
from cellwarden.evidence.signoffs import is_signed_off
from cellwarden.evidence.truth import Truth
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.runs import get_run, run_folder
from cellwarden_annotations import review

REGISTER = """id,description,risk_index
H1,A fitter walks into the cell while the robot runs and is struck by its arm,5
H2,A cleaner slips on oil beside the conveyor and falls on the floor,2
"""


def state(workspace):
    return assure(workspace, get_run(workspace, "first"))


def first_test_item(workspace, label):
    return list_items(workspace, get_dataset(workspace, "bench"), splits=["test"], labels=[label])[
        0
    ]


def test_a_hazard_leads_to_its_monitor_its_frames_and_their_people(evaluated, tmp_path):
    (tmp_path / "register.csv").write_text(REGISTER)
    cellwarden.import_files(evaluated, "hazards", tmp_path / "register.csv", "register")
    link_hazard(evaluated, "register", "H1", ["first"])
    item = first_test_item(evaluated, "ko")
    review.accept(evaluated.acting_as("second"), "bench", [item.id])
    cellwarden.evaluate(evaluated, "first")

    case = cellwarden.safety_case(evaluated)
    assert [claim.status for claim in case.claims] == ["not enough evidence", "no monitor"]
    [found] = case.claims[0].runs
    said = {topic: text for topic, _, text in found.concerns}
    assert said["Review"].startswith("53 of 54 test labels")
    assert "evaluated 2 times" in said["Looks at the test"]
    cited = cite(evaluated, found, normal=False, most=100)
    assert [own.score for own in cited] == sorted(own.score for own in cited)
    [row] = [own.row() for own in cited if own.item.id == item.id]
    assert (len(cited), row["Labelled by"], row["Reviewed by"]) == (24, "import", "second")

    set_machine(evaluated, "bench", Machine(stopping_s=1))
    slowest = found.report.headline.tally.slowest_alarm_s
    assert state(evaluated).distance.mm == pytest.approx(1600 * (1 + slowest) + 1200)
    lines = {line.dataset.name: line for line in cellwarden.overview(evaluated).lines}
    assert (lines["bench"].figure.value, lines["register"].labelled) == (1, 1)


def test_limits_that_come_after_the_test_show_it(evaluated):
    set_criteria(evaluated, "bench", Criteria(false_stops_per_hour=10_000))
    found = state(evaluated)
    assert "after 1 of the test's 1 evaluations" in found.criteria_origin
    assert "The limit was 1 when" in found.judgements[1].needs


def change_a_file(workspace):
    (run_folder(workspace, get_run(workspace, "first")) / "extra").touch()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda w: set_criteria(w, "bench", Criteria(miss_rate=0.1)), "the criteria"),
        (lambda w: findings.raise_finding(w, "first", "Why?"), "the findings"),
        (lambda w: review.correct(w, "bench", [1], label="ok"), "the data and labels"),
        (change_a_file, "the model's files"),
    ],
)
def test_a_sign_off_is_out_of_date_when_anything_under_it_changes(evaluated, change, named):
    assert not is_signed_off(evaluated, "first")
    seen = state(evaluated).covers
    cellwarden.sign_off(evaluated, "first", seen=seen)
    assert is_signed_off(evaluated, "first")
    change(evaluated)
    assert state(evaluated).sign_off.changed == [named]
    with pytest.raises(InputError):
        cellwarden.sign_off(evaluated, "first", seen=seen)


def test_frames_that_wait_for_a_label_leave_a_sign_off_standing(evaluated, tmp_path):
    cellwarden.sign_off(evaluated, "first")
    stop = scenes.write_stills(tmp_path / "stop", "stop", range(900, 903))
    assert cellwarden.import_files(evaluated, "cell", stop, "bench").added == 3
    assert is_signed_off(evaluated, "first")


def test_with_accounts_only_an_auditor_who_is_not_the_author_signs(evaluated):
    set_account(evaluated, "Tester", ["admin", "auditor"], "a long password")
    set_account(evaluated, "other", ["auditor"], "a long password")
    for user, cause in (("tester", "cannot sign it off"), ("stranger", "takes the role auditor")):
        with pytest.raises(InputError, match=cause):
            cellwarden.sign_off(evaluated.acting_as(user), "first")
    other = evaluated.acting_as("other")
    number = findings.raise_finding(other, "first", "The far corner is untested.")
    findings.answer_finding(evaluated, number, "It is fenced off.")
    with pytest.raises(InputError, match="open findings"):
        cellwarden.sign_off(other, "first")
    findings.close_finding(other, number)
    assert cellwarden.sign_off(other, "first").holds


def test_a_blind_sample_shows_the_labels_only_at_its_end(evaluated):
    number = samples.draw_sample(evaluated, "bench", 3)
    [drawn] = samples.list_samples(evaluated)
    wrong, *rest = drawn.waiting
    samples.judge_sample(evaluated, number, wrong, "no" if drawn.sample.labelled[wrong] else "yes")
    assert samples.list_samples(evaluated)[0].differing == []
    for user, item in (("tester", wrong), ("other", rest[0])):
        with pytest.raises(InputError, match="does not wait for you"):
            samples.judge_sample(evaluated.acting_as(user), number, item, "yes")
    for item in rest:
        samples.judge_sample(
            evaluated, number, item, "yes" if drawn.sample.labelled[item] else "no"
        )
    assert samples.list_samples(evaluated)[0].differing == [wrong]


def test_a_thermal_frame_shows_a_person_under_any_of_their_names(workspace, tmp_path):
    warm_scenes.write(tmp_path / "warm", (("test", 12),))
    (tmp_path / "warm/classes.txt").write_text("worker\ncobot")
    cellwarden.import_files(workspace, "thermal", tmp_path / "warm", "warm")
    found = Truth(workspace, get_dataset(workspace, "warm")).unsafe.values()
    expected = ["person" in warm_scenes.example(seed)[1].labels for seed in range(12)]
    assert sum(found) == sum(expected) > 0


def test_the_sweep_finds_where_the_run_fails(evaluated, monkeypatch):
    monkeypatch.setattr("cellwarden.evidence.sweep._FRAMES", 2)
    found = cellwarden.sweep(evaluated, "first")
    assert (found.ok, found.unsafe) == (2, 2)
    assert found.changes["Less light"][0].fault == ""
    assert "false alarms" in {row["Change"]: row["Fails at"] for row in found.rows()}["Shift"]
    harshest = found.changes["Shift"][-1]
    assert len(harshest.wrong) == 2 * (harshest.missed + harshest.false_alarms) > 0
    assert state(evaluated).sweep == found
