from datetime import datetime

import numpy as np
import openpyxl
import pytest

from cellwarden.errors import InputError
from cellwarden.media import tables
from cellwarden.media.sources import find_sources

VALUES = [[0.0, 1.5, -2.0], [0.1, 2.25, 3.0], [0.2, 1000.5, 4.0]]
PLAIN = "0,1.5,-2\n0.1,2.25,3\n0.2,1000.5,4\n"
GERMAN = PLAIN.replace(",", ";").replace(".", ",")
NAMES = ("time", "left", "right")


def read(path, content=None, is_header=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tables.read_tables(find_sources(path, path.parent, tables.TABLES).sources[0], is_header)


def numbers(table):
    return np.column_stack([table.numbers(column) for column in range(3)]).tolist()


@pytest.mark.parametrize(
    ("text", "header", "first_line"),
    [
        (f"time,left,right\n{PLAIN}", NAMES, 2),
        (PLAIN, None, 1),
        (GERMAN, None, 1),
        (PLAIN.replace(",", "  "), None, 1),
        (GERMAN.replace(";", "\t").replace("\n", "\r"), None, 1),
        (f"Band 4, left arm\n\n{PLAIN}", None, 3),
        (f"\ufeffWeek 12;;\r\n;;\r\ntime; left ;right\r\n{GERMAN};;\r\n\r\n", NAMES, 4),
        (f"sep=;\nRate;10\ntime;left;right\ns;N;N\n{GERMAN}", NAMES, 5),
        (f',Band,Band\n"time", "left", "right"\n{PLAIN}time,left,right\n# end', NAMES, 3),
        ("time,left,right\n" + PLAIN.replace("\n", ",\n").replace("-", "−"), NAMES, 2),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, header, first_line):
    [table] = read(tmp_path / "t.csv", text)
    assert (table.header, numbers(table), table.lines[0]) == (header, VALUES, first_line)


@pytest.mark.parametrize(
    "cells",
    [
        ("1,200", "-1,244.5", "12.5"),
        ("1.200", "-1.244,5", "12,5"),
        ("1 200", "-1\xa0244,5", "12,5"),
        ("1'200", "-1'244.5", "12.5"),
    ],
)
def test_one_clear_cell_says_what_parts_the_thousands_of_its_column(tmp_path, cells):
    [table] = read(tmp_path / "t.csv", "a;b\n" + "".join(f"7;{cell}\n" for cell in cells))
    assert (table.header, table.numbers(1).tolist()) == (("a", "b"), [1200, -1244.5, 12.5])


def test_the_blank_in_a_date_and_time_is_no_separator(tmp_path):
    rows = "".join(f"2026-01-15 23:59:3{n},1.5,{n},checked\n" for n in range(4))
    [table] = read(tmp_path / "t.csv", f"at,a,b,remarks\n{rows}")
    assert table.numbers(2).tolist() == [0, 1, 2, 3]


def test_numbered_columns_are_a_header_and_missing_values_are_data(tmp_path):
    [table] = read(tmp_path / "t.csv", "0,1,2,3\nNaN,n/a,,inf\n5,6,7,9\n5,6,7\n5,1,1,1")
    assert table.header == ("0", "1", "2", "3")
    np.testing.assert_equal(table.numbers(3), [np.nan, 9, np.nan, 1])


def test_text_keeps_its_lines_and_rows_know_theirs(tmp_path):
    text = 'Description\n\nid,description\n1,"Hand in; the\n""press"", twice"\n\n2,Fall\n'
    [table] = read(tmp_path / "t.csv", text, lambda row: "description" in map(str.lower, row))
    assert table.texts(1) == ['Hand in; the\n"press", twice', "Fall"]
    assert table.place(1, 1).endswith("t.csv, line 7, description")
    assert read(tmp_path / "t.csv", text, lambda row: "file" in row) == []


def test_one_column_of_text_keeps_its_commas(tmp_path):
    [table] = read(tmp_path / "t.csv", "text\nA fall, twice\n", lambda row: "text" in row)
    assert table.texts(0) == ["A fall, twice"]


def test_each_visible_sheet_is_a_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Monday")
    for row in [[], [None, "Band 4"], [None, *NAMES, "at"]]:
        sheet.append(row)
    for second, row in enumerate(VALUES):
        sheet.append([None, *row, datetime(2026, 1, 5, 8, 0, second)])
    book.copy_worksheet(sheet).sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    [table] = read(tmp_path / "t.xlsx")
    assert (table.header, numbers(table)) == ((*NAMES, "at"), VALUES)
    assert table.texts(3)[1].startswith("2026-01-05 08:00:01")
    assert table.place(0).endswith("t.xlsx, sheet Monday, row 4")

    sheet["XFD1048576"].number_format = "0.0"  # a format with no value takes no room
    book.save(tmp_path / "t.xlsx")
    assert numbers(read(tmp_path / "t.xlsx")[0]) == VALUES
    sheet["XFD1048576"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384, over the limit"):
        read(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", f"a,b,c\n{PLAIN}1,about 2,3", "line 5, b: 'about 2' is not a number"),
        ("t.csv", f"a,b,c\n1,about 2,3\n{PLAIN}", "line 2, b: 'about 2' is not a number"),
        ("t.csv", f'a,b,c\n{PLAIN}1,"1,200",3', "line 5, b: write '1,200' without a comma"),
        ("t.csv", f"a;b;c\n{GERMAN}1;1.200,5;3\n1;2.5;3", "line 6, b: '2.5' does not fit"),
        ("t.csv", "a,b\n1,2\n" + "1," * 500_001, "line 3: over the limit of 1,000,000 char"),
        ("t.csv", f"a;b;c\n{GERMAN}1;1.200;3", "line 5, b: write '1.200' without a point"),
        ("t.csv", f"a,b,c\n{PLAIN}1,2,3,4", "line 5: 4 cells, but the header has 3"),
        ("t.csv", f'a,b,c\n{PLAIN}1,"2,3\n1,2,3', "line 5: check the quotes"),
        ("t.csv", b"a,\xb5,c\n1,2,3", "line 1: not UTF-8"),
        ("t.csv", "7," * 2001, "over the limit of 2,000 columns"),
        ("t.xlsx", PLAIN, "the workbook cannot be read"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_refusal_names_the_place_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        numbers(read(tmp_path / name, content)[0])
