"""Tables out, as Excel. A cell that looks like a formula stays text."""

import io
from collections.abc import Mapping, Sequence

Rows = Sequence[Sequence[str | int | float]]
"""The header, then the data."""
_WIDEST = 70
# Excel's limit for a cell.
_LONGEST = 32_767


def as_workbook(sheets: Mapping[str, Rows]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        head = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E8EDF2"})
        body = book.add_format({"text_wrap": True, "valign": "top"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, column in enumerate(zip(*rows, strict=True)):
                sheet.set_column(at, at, min(_WIDEST, max(len(str(cell)) for cell in column) + 3))
                for row, cell in enumerate(column):
                    if not isinstance(cell, str):
                        sheet.write_number(row, at, cell, body)
                    elif cell:
                        sheet.write_string(row, at, cell[:_LONGEST], body if row else head)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
    return file.getvalue()
