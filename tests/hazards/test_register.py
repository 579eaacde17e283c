import openpyxl
import pytest

import cellwarden
from cellwarden import InputError, edit_register, hazard_history, list_hazards
from cellwarden.hazards.writing import as_workbook
from cellwarden.workspace.datasets import get_dataset, list_datasets, teaches_the_same
from cellwarden_annotations.exporting import export
from registers import write_sheet

CRUSH = "The robot restarts, and crushes the operator's hand against the fence"
CUT = "A burr on the sheet scratches a finger of the packer at the outfeed"
PLAIN = [["description", "risk_index"], [CRUSH, "4"], [CUT, "1"]]


@pytest.fixture
def bring(workspace, tmp_path):
    def run(rows, separator=",", name="cell", **how):
        if isinstance(rows, dict):
            (path := tmp_path / "sheet.xlsx").write_bytes(as_workbook(rows))
        else:
            path = write_sheet(tmp_path / "sheet.csv", rows, separator)
        return cellwarden.import_files(workspace, "hazards", path, name, **how)

    return run


def rated(workspace, name="cell"):
    return [(h.text, h.risk_index) for h in list_hazards(workspace, name).values()]


@pytest.mark.parametrize(
    ("rows", "separator"),
    [
        (PLAIN, ";"),
        (
            [
                ["Risk assessment"],
                [],
                [" DESCRIPTION", "Risk Index"],
                [CRUSH, "IV"],
                [],
                [CUT, "I"],
            ],
            "\t",
        ),
        ([["Hazard description", *"SFOA"], [CRUSH, *"2132"], [CUT, "S1", "F2", "O1", "A1"]], ","),
        ([[*PLAIN[0], "Severity"], [CRUSH, "4", "5"], [CUT, "1", "2"]], ","),
        ([["Description", "Risk", *"SFOA"], [CRUSH, "high", *"2132"], [CUT, "low", *"1211"]], ","),
        ({"Sheet1": [["Cell 3", ""], ["Description", "RI"], [CRUSH, 4], [CUT, 1.0]]}, ","),
        ({"Key": [["Class", "Description"], ["S1", "slight"]], "Cell": PLAIN}, ","),
    ],
)
def test_a_sheet_as_people_keep_it_reads_like_a_clean_one(workspace, bring, rows, separator):
    assert bring(rows, separator).added == 2
    assert rated(workspace) == [(CRUSH, 4), (CUT, 1)]


def test_a_header_of_two_rows_merged_machines_and_other_columns_lose_nothing(workspace, bring):
    above = ["No.", "Machine", "Description", "Before", "", "", "", "Measures", "After", "", "", ""]
    rows = [
        [*above, "Residual risk", "Owner"],
        ["", "", "", *"SFOA", "", *"SFOA", "", ""],
        ["7", "Press", CRUSH, *"2232", "Guard", *"2111", "low", "Shift lead"],
        ["8", "", CUT, *"1231", "", "", "", "", "", "", ""],
    ]
    bring({"Register": rows})
    first, second = list_hazards(workspace, "cell").values()
    assert (first.key, first.risk_index, first.required_level) == ("7", 6, "e")
    assert (first.measures, first.residual.index) == ("Guard", 2)
    assert first.notes == "Owner: Shift lead\nResidual risk: low"
    assert (second.machine, second.risk_index) == ("Press", 2)


def test_columns_can_be_mapped_and_an_unknown_header_is_named(workspace, bring):
    rows = [["Cell 3"], ["What happens", "Class"], *PLAIN[1:], ["", ""]]
    with pytest.raises(InputError, match=r"no column is named description\. It has 'What happens'"):
        bring(rows, ";")
    bring(rows, ";", options={"description": "what happens", "risk_index": "Class"})
    assert rated(workspace) == [(CRUSH, 4), (CUT, 1)]


def test_a_single_column_may_hold_any_punctuation_however_far_down(workspace, bring):
    texts = [*(f"Pinch point {n}" for n in range(150)), "a; b", "c, d", 'e | "f"', "g\th"]
    bring([["description"], *([text] for text in texts)])
    assert rated(workspace) == [(text, None) for text in texts]


def test_the_five_elements_stand_in_for_a_description(workspace, bring):
    bring([["Phase", "Task", "Hazard", "RI"], ["Cleaning", "Wiping the belt", "Drawing-in", "3"]])
    assert rated(workspace) == [("Cleaning. Wiping the belt. Drawing-in", 3)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["Falls", "9"], r"sheet.csv, line 4, risk_index: a risk index is 1 to 6"),
        (["", "3"], r"line 4, description: the row has a rating, but no description"),
        (["x" * 10_001, "3"], "line 4, description: over the limit of 10,000 characters"),
    ],
)
def test_one_bad_row_stops_the_whole_import(workspace, bring, row, message):
    with pytest.raises(InputError, match=message):
        bring([*PLAIN, row])
    assert not list_datasets(workspace)


def test_an_old_sheet_adds_nothing_twice_and_undoes_no_edit(workspace, bring):
    bring(PLAIN)
    edit_register(workspace, "cell", change={"H-0001": {"risk_index": "5"}}, reason="Faster now")
    edit_register(workspace, "cell", withdraw=["H-0002"], reason="Deburred")
    version = get_dataset(workspace, "cell").version
    again = bring(PLAIN, ";")
    assert (again.added, again.already_there, again.version) == (0, 2, version)
    assert rated(workspace) == [(CRUSH, 5)]
    assert edit_register(workspace, "cell", add=[{"description": CUT}])[0].key == "H-0003"


def test_an_id_updates_its_own_hazard_and_never_overwrites_another(workspace, bring):
    bring([["ID", "description", "risk_index", "measures"], ["1", CRUSH, "4", "Gate"]])
    assert "Updated 1 hazard" in bring([["ID", *PLAIN[0]], ["1", CRUSH, "5"]]).summary
    assert "1 is now H-0001" in bring([["ID", *PLAIN[0]], ["1", CUT, "1"]]).summary
    assert rated(workspace) == [(CRUSH, 5), (CUT, 1)]
    assert list_hazards(workspace, "cell")["1"].measures == "Gate"


def test_the_same_text_with_another_rating_is_kept_and_pointed_out(workspace, bring):
    assert "1 near-identical pair rated differently" in bring([*PLAIN, [CRUSH, "2"]]).summary
    assert rated(workspace) == [(CRUSH, 4), (CUT, 1), (CRUSH, 2)]


@pytest.mark.parametrize("format_", ["csv", "xlsx"])
def test_an_export_imports_as_it_is_and_formulas_stay_text(workspace, tmp_path, format_):
    full = dict(zip("sfoa", "2132", strict=True)) | {"residual_risk_index": "2", "event": "e1"}
    add = [
        {"description": "=SUM(A1:A9)", "machine": '+24 V; "ü"', "measures": "- a\n- b"} | full,
        {"description": CUT, "key": "007", "s": "1", "risk_index": "4", "split": "test"},
    ]
    edit_register(workspace, "cell", add=add, reason="@first")
    export(workspace, "cell", format_, tmp_path / "out")
    file = tmp_path / "out" / f"register.{format_}"
    if format_ == "csv":
        assert ",'=SUM(A1:A9)," in file.read_text("utf-8-sig")
    else:
        cells = [cell for sheet in openpyxl.load_workbook(file) for row in sheet for cell in row]
        assert {cell.data_type for cell in cells if cell.value in ("=SUM(A1:A9)", "@first")} == {
            "s"
        }
    cellwarden.import_files(workspace, "hazards", tmp_path / "out", "copy")
    assert list_hazards(workspace, "copy") == list_hazards(workspace, "cell")
    assert cellwarden.import_files(workspace, "hazards", file, "cell").already_there == 2


def test_the_history_says_who_changed_what_and_why(workspace, bring):
    bring(PLAIN)
    first = get_dataset(workspace, "cell")
    edit_register(workspace, "cell", change={"H-0001": {"measures": "Gate"}})
    assert teaches_the_same(workspace, first, get_dataset(workspace, "cell"))
    rerate = {"H-0001": {"risk_index": "V"}}
    with pytest.raises(InputError, match="give a reason"):
        edit_register(workspace, "cell", change=rerate, reason=" ")
    edit_register(workspace.acting_as("other"), "cell", change=rerate, reason="Daily now")
    assert not teaches_the_same(workspace, first, get_dataset(workspace, "cell"))
    assert [(c.author, c.what, c.reason) for c in hazard_history(workspace, "cell", "H-0001")] == [
        ("tester", "Added with risk index 4.", "Imported from sheet.csv."),
        ("tester", "Measures: empty → Gate.", ""),
        ("other", "Risk index: 4 → 5.", "Daily now"),
    ]
    assert list_hazards(workspace, first)["H-0001"].risk_index == 4
