"""Opening an xlsx workbook to change it, and saving it with nothing lost."""

import html
import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import ARC_CONTENT_TYPES, ARC_CORE, COREPROPS_NS, XLSM, XLSX

from otherwords.errors import InputError
from otherwords.formats.archives import open_zip
from otherwords.formats.datasets.workbook_sheets import Sheet, check_cell_count, reading_workbook

# What openpyxl drops or keeps only in part, by where it lies in the archive.
_FRAGILE_PARTS = {
    "charts": ("xl/charts/", "xl/chartsheets/"),
    "images": ("xl/media/",),
    "pivot tables": ("xl/pivotTables/", "xl/pivotCache/"),
    "slicers": ("xl/slicers/", "xl/timelines/"),
    "macros": ("xl/vbaProject", "xl/macrosheets/"),
    "form controls": ("xl/ctrlProps/", "xl/activeX/", "xl/featurePropertyBag/"),
    "embedded files": ("xl/embeddings/",),
    "threaded comments": ("xl/threadedComments/",),
    "data connections": ("xl/connections", "xl/queryTables/", "xl/model/", "xl/richData/"),
}
_SHAPE = re.compile(rb"<(\w+:)?(sp|cxnSp)[ >]")
_RANGE = re.compile(rb'<(?:\w+:)?(?:mergeCell|hyperlink) [^<>]*?\bref="([A-Z]+\d+:[A-Z]+\d+)"')
_DROPPED_EXTENSION = re.compile(r"(?!Unknown)(.+) extension is not supported")
_FORMULA_CELL = re.compile(
    r'<c r="(\w+)"([^>]*)>(<f\b[^>]*/>|<f\b[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)</c>'
)
_NO_PROPERTIES = f'<coreProperties xmlns="{COREPROPS_NS}"/>'.encode()


def open_to_change(path: Path) -> Any:
    """The whole workbook, unless saving it would lose something."""
    with reading_workbook(path) as caught, path.open("rb") as file:
        _refuse_to_lose(_fragile_parts(path), path)
        book = openpyxl.load_workbook(file, rich_text=True)
    dropped = (_DROPPED_EXTENSION.match(str(warning.message)) for warning in caught)
    _refuse_to_lose(sorted({f"extended {match[1].lower()}" for match in dropped if match}), path)
    return book


def save(book: Any, target: Path, source: Path, results: Mapping[str, Sheet]) -> None:
    """Save with no trace of the clock, and with the formulas' results, which openpyxl drops."""
    book.calculation = book.calculation or openpyxl.Workbook().calculation
    book.calculation.fullCalcOnLoad = True  # new rows may change those results
    packed = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(packed, "w")).save()
    by_part = {page.path.lstrip("/"): results.get(page.title) for page in book.worksheets}
    with open_zip(source) as archive:
        properties = archive.read(ARC_CORE) if ARC_CORE in archive.namelist() else _NO_PROPERTIES
    with zipfile.ZipFile(packed) as made, zipfile.ZipFile(target, "w") as output:
        for name in made.namelist():
            content = properties if name == ARC_CORE else made.read(name)
            if (sheet := by_part.get(name)) and sheet.formulas:
                content = _with_results(content.decode(), sheet, book.epoch).encode()
            if name == ARC_CONTENT_TYPES and target.suffix.lower() == ".xlsm":
                content = content.replace(XLSX.encode(), XLSM.encode())
            output.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _fragile_parts(path: Path) -> list[str]:
    with open_zip(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        found = [
            what
            for what, places in _FRAGILE_PARTS.items()
            if any(name.startswith(places) for name in names)
        ]
        # Some programs give every sheet an empty drawing.
        drawings = (name for name in names if re.fullmatch(r"xl/drawings/\w+\.xml", name))
        if any(_SHAPE.search(archive.read(name)) for name in drawings):
            found.append("shapes")
        # openpyxl makes an object for each cell of a merged or linked range.
        sheets = (archive.read(name) for name in names if name.startswith("xl/worksheets/"))
        ranges = (written.decode() for sheet in sheets for written in _RANGE.findall(sheet))
        check_cell_count(sum(map(_area, ranges)), path)
    return found


def _area(written: str) -> int:
    left, top, right, bottom = (edge or 0 for edge in range_boundaries(written))
    return (abs(right - left) + 1) * (abs(bottom - top) + 1)


def _refuse_to_lose(parts: list[str], path: Path) -> None:
    if parts:
        raise InputError(
            f"{path} has {', '.join(parts)}, which a copy with more rows would lose. "
            "Add --new-only, and paste its rows into the workbook."
        )


def _with_results(xml: str, sheet: Sheet, epoch: Any) -> str:
    def filled(match: re.Match[str]) -> str:
        row, column = (place - 1 for place in coordinate_to_tuple(match[1]))
        if (row, column) not in sheet.formulas or sheet.is_uncalculated(row, column):
            return match[0]
        cell = sheet.cells[row][column]
        kind, value = cell.data_type, cell.value
        if kind == "d":
            kind, value = "n", to_excel(value, epoch)  # type: ignore[no-untyped-call]
        elif kind == "b":
            value = int(value)
        elif kind not in ("n", "e"):
            kind, value = "str", value or ""
        result = html.escape(str(value), quote=False)
        return f'<c r="{match[1]}"{match[2]} t="{kind}">{match[3]}<v>{result}</v></c>'

    return _FORMULA_CELL.sub(filled, xml)
