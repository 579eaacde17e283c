import json

import pytest

import cellwarden
from cellwarden import InputError, decide_estimate, estimate_risk, list_hazards
from cellwarden.evaluating import read_results
from cellwarden.hazards import estimate as reasons
from cellwarden.hazards.experiments import stored_experiments
from cellwarden.hazards.precedent import model as precedent
from registers import demo_hazards, write_register, write_sheet

LEARNED, UNSEEN = demo_hazards()[:76], [h for h in demo_hazards()[94:] if h.risk_index]
GRAVE = "During operation the robot restarts and crushes the operator's skull against the conveyor."
SLIGHT = "During cleaning a sharp bracket leaves a small scratch on the cleaner's finger."


@pytest.fixture(scope="module")
def monitor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hazards")
    workspace = cellwarden.Workspace(folder / "workspace", user="tester")
    cellwarden.import_files(workspace, "hazards", write_register(folder / "r.csv", LEARNED), "cell")
    cellwarden.train(workspace, "cell", "first")
    return cellwarden.Monitor(workspace, "first")


def test_a_small_register_tells_grave_from_slight_and_says_why(monitor):
    grave, slight = estimate_risk(monitor, GRAVE), estimate_risk(monitor, SLIGHT)
    assert grave.risk_index >= 4
    assert slight.risk_index <= 2
    assert sum(grave.probabilities) == pytest.approx(1, abs=1e-4)
    assert "crushes" in [driver.word for driver in grave.words if driver.weight > 0]
    assert "crushes the operator's" in grave.nearest[0].text


def test_a_known_hazard_gets_its_own_rating_unless_its_twin_has_another(monitor):
    found = monitor.model.estimate([hazard.text.lower() for hazard in LEARNED])
    twins = [at for at, estimate in enumerate(found) if estimate.needs_assessor]
    assert twins == [2, 18]
    assert found[2].reason == reasons.DISAGREEMENT
    assert all(
        e.risk_index == h.risk_index for e, h in zip(found, LEARNED, strict=True) if not e.reason
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("The operator drinks a coffee and talks about football.", reasons.NO_HAZARD),
        ("Please order twelve boxes of toner by Friday.", reasons.NO_HAZARD),
        ("12345 ???", reasons.NO_HAZARD),
        ("A diver drowns when a shark tears his air hose.", reasons.NOTHING_SIMILAR),
    ],
)
def test_what_has_no_precedent_goes_to_an_assessor(monitor, text, reason):
    found = estimate_risk(monitor, text)
    assert (found.needs_assessor, found.reason) == (True, reason)


@pytest.mark.parametrize(
    ("at", "old", "new"),
    [
        (3, "gives a small cut to", "amputates"),
        (8, "is switched off", "is not switched off"),
        (15, "400 V", "24 V"),
    ],
)
def test_a_copy_with_one_telling_change_does_not_inherit_the_rating(monitor, at, old, new):
    found = estimate_risk(monitor, LEARNED[at].text.replace(old, new))
    assert (found.nearest[0].text, found.reason) == (LEARNED[at].text, reasons.ALTERED)
    assert not estimate_risk(monitor, LEARNED[at].text.replace(" the ", " this ", 1)).needs_assessor


def test_an_estimate_does_not_depend_on_the_rows_beside_it(monitor):
    alone, among = (
        monitor.model.estimate([GRAVE]),
        monitor.model.estimate([SLIGHT, GRAVE, GRAVE * 40]),
    )
    assert among[1].probabilities == pytest.approx(alone[0].probabilities, abs=0.01)
    quick = monitor.model.estimate([GRAVE], explain=False)
    assert quick[0].probabilities == pytest.approx(alone[0].probabilities, abs=1e-4)


def test_score_takes_a_sheet_with_only_descriptions(monitor, cli, tmp_path):
    sheet = write_sheet(tmp_path / "new.csv", [["description"], [GRAVE], [SLIGHT], ["Hello, all"]])
    printed = cli(monitor.workspace, "score", "first", sheet, "--json").stdout
    lines = list(map(json.loads, printed.splitlines()))
    assert [(line["source"], line["index"]) for line in lines] == [
        (str(sheet), n) for n in range(3)
    ]
    assert lines[0]["risk_index"] == estimate_risk(monitor, GRAVE).risk_index
    assert lines[2]["needs_assessor"] is True
    assert lines[2]["score"] > lines[0]["score"]
    assert lines[0]["ms"] > 0


def test_a_long_sheet_keeps_its_order(monitor, tmp_path):
    texts = [f"{'A burr cuts' if n % 3 else 'The press crushes'} {n} hands" for n in range(300)]
    sheet = write_sheet(tmp_path / "long.csv", [["description"], *([text] for text in texts)])
    rows = list(cellwarden.score(monitor.workspace, monitor, sheet))
    assert [(row.index, row.estimate.description) for row in rows] == list(enumerate(texts))
    alone = estimate_risk(monitor, texts[-1]).probabilities
    assert rows[-1].estimate.probabilities == pytest.approx(alone, abs=0.01)


def test_a_sheets_own_cells_count_as_elements_and_its_ratings_are_ignored(monitor, tmp_path):
    rows = [["Text", "Task", "risk_index"], ["A hand is crushed", "Kitting", "99"], ["", "", "2"]]
    first, empty = cellwarden.score(
        monitor.workspace, monitor, write_sheet(tmp_path / "s.csv", rows)
    )
    assert first.estimate.missing == ["phase", "state", "person"]
    assert empty.estimate.reason == reasons.NO_HAZARD


def test_evaluation_cross_validates_with_no_download(monitor, monkeypatch):
    monkeypatch.delattr(precedent, "open_encoder")
    report = cellwarden.evaluate(monitor.workspace, "first")
    results = read_results(monitor.workspace, report).to_pylist()
    assert report.protocol == "five-fold cross-validation"
    assert report.overall.kappa > 0.5 > report.majority.kappa
    assert report.headline.figures[0].value == report.overall.kappa
    right = sum(row["true_index"] == row["risk_index"] for row in results)
    assert right / len(results) == report.overall.accuracy == report.coverage[-1][1]
    folds = {row["key"]: row["fold"] for row in results}
    assert folds["H-0003"] == folds["H-0019"]  # twins


def test_a_brought_test_split_is_kept_and_its_leak_is_shown(workspace, tmp_path):
    write_register(tmp_path / "set" / "train" / "a.csv", LEARNED[:18])
    write_register(tmp_path / "set" / "test" / "b.csv", [LEARNED[18], *UNSEEN[:5]])
    cellwarden.import_files(workspace, "hazards", tmp_path / "set", "cell")
    run = cellwarden.train(
        workspace, "cell", "net", model="cnn", settings={"epochs": 2, "units": 8}
    )
    report = cellwarden.evaluate(workspace, "net")
    assert run.record.facts["Rated hazards"] == 18
    assert (report.protocol, report.overall.hazards, len(report.leaks)) == ("test split", 6, 1)


def test_the_papers_leak_shows_in_its_experiments(workspace, tmp_path):
    cellwarden.import_files(
        workspace, "hazards", write_register(tmp_path / "r.csv", LEARNED[19:49]), "cell"
    )
    settings = {"units": 32, "embedding": 16, "length": 40, "learning_rate": 0.02}
    run = cellwarden.train(workspace, "cell", "net", model="cnn", settings=settings)
    cellwarden.run_experiments(workspace, "net", repeats=2, only=["c", "D"])
    seen, unseen = stored_experiments(workspace, run).done
    assert [len(seen.repeats), len(unseen.majority)] == [2, 2]
    assert seen.pooled.accuracy > 0.9 > 0.7 > unseen.pooled.accuracy


def test_only_a_person_with_a_reason_enters_an_estimate(monitor):
    workspace, found = monitor.workspace, estimate_risk(monitor, GRAVE)
    [other] = cellwarden.edit_register(workspace, "other", add=[{"description": SLIGHT}])

    def decide(reason, **how):
        return decide_estimate(workspace, "first", found, reason, dataset="other", **how)

    for reason, how, message in [
        (" ", {}, "Give a reason"),
        ("Seen", {"override": {"s": "2"}}, "needs a risk index"),
        ("Seen", {"override": {"s": "1", "risk_index": "5"}}, "S1 does not give risk index 5"),
    ]:
        with pytest.raises(InputError, match=message):
            decide(reason, **how)
    assert list(list_hazards(workspace, "other")) == [other.key]
    assert decide("As on line 1", fields={"machine": "Line 2"}).risk_index == found.risk_index
    assert decide("Only a scratch", override={"s": "1", "o": "1"}, key=other.key).risk_index == 1
    accepted, overridden = cellwarden.hazard_history(workspace, "other")[1:]
    assert accepted.what.startswith(f"Accepted the estimate {found.risk_index} of the run 'first'")
    assert (overridden.what[:8], overridden.reason) == ("Overrode", "Only a scratch")


def test_too_few_hazards_are_refused_with_what_it_takes(workspace, tmp_path):
    cellwarden.import_files(
        workspace, "hazards", write_register(tmp_path / "r.csv", LEARNED[:9]), "few"
    )
    with pytest.raises(InputError, match="9 different rated hazards to learn from"):
        cellwarden.train(workspace, "few", "first")
