import zipfile
from datetime import datetime

import openpyxl
import pytest
from openpyxl.chart import BarChart
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from otherwords import InputError
from otherwords.formats import archives
from otherwords.formats.datasets.interface import Reading, Utterance
from otherwords.formats.datasets.workbook import Workbook
from tests.datasets.tabular import grow, pairs

ROWS = [["text", "intent"], ["hi", "greet"]]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(tmp_path, change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    if change:
        change(book.worksheets[0])
    book.save(tmp_path / "a.xlsx")
    return Workbook(tmp_path / "a.xlsx", Reading())


def patch(path, name, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part).decode() for part in archive.namelist()}
    content = parts.get(name, "").replace("<v></v>", "<v />")
    assert old in content
    with zipfile.ZipFile(path, "w") as archive:
        for part, text in {**parts, name: content.replace(old, new, 1)}.items():
            archive.writestr(part, text)


def values(path, **options):
    book = openpyxl.load_workbook(path, **options)
    return {page.title: [list(row) for row in page.values] for page in book}


def test_every_sheet_with_a_header_grows_and_the_others_stay(tmp_path):
    notes = [["intent", "owner"], ["greet", "Ann"]]
    titled = [["Examples"], [], ["Label", "Utterance"], [7, "at [time : six]"], [8, None]]
    dataset = workbook(tmp_path, One=ROWS, Notes=notes, Two=titled)
    assert pairs(dataset) == [("hi", "greet"), ("at six", "7")]
    grown = values(grow(dataset))
    first = [["text", "intent", "paraphrase_of"], ["hi", "greet", None], ["so hi", "greet", 2]]
    assert (grown["One"], grown["Notes"]) == (first, notes)
    assert grown["Two"][4:] == [[8, None, None], [7, "so at [time : six]", 4]]
    assert values(grow(dataset, "new.xlsx", new_only=True)) == {
        "One": [first[0], first[2]],
        "Two": [["Label", "Utterance", "paraphrase_of"], [7, "so at [time : six]", 4]],
    }


@pytest.mark.parametrize(
    ("rows", "origin"), [(ROWS, 2), ([["tell me a joke", "fun"]], "paraphrase_of=1")]
)
def test_a_second_run_reuses_the_origin_column(tmp_path, rows, origin):
    once = Workbook(grow(workbook(tmp_path, One=rows)), Reading())
    assert [example.is_addition for example in once.examples()] == [False, True]
    text, intent = rows[-1]
    assert values(grow(once, words="oh "))["One"][-1] == ["oh " + text, intent, origin]


def test_formulas_and_their_results_stay_and_added_rows_get_the_results(tmp_path):
    day = datetime(2024, 5, 1)
    rows = [["text", "intent", "size", "day"], ["hi", '="a"&"&b"', "=LEN(A2)", day]]
    dataset = workbook(tmp_path, One=rows)
    patch(dataset.path, SHEET, '<c r="B2">', '<c r="B2" t="str">')
    patch(dataset.path, SHEET, "<v />", "<v>a&amp;b</v>")
    patch(dataset.path, SHEET, "<v />", "<v>2</v>")
    grown = grow(dataset)
    assert values(grown)["One"][1:] == [[*rows[1], None], ["so hi", "a&b", 2, day, 2]]
    assert values(grown, data_only=True)["One"][1] == ["hi", "a&b", 2, day, None]


def test_styles_stay_and_a_table_takes_in_the_new_rows(tmp_path):
    def change(page):
        page["A2"].font = page["F900"].font = Font(bold=True)
        page.column_dimensions["A"].width = 60
        page.add_table(Table(displayName="Set", ref="A1:B2"))

    page = openpyxl.load_workbook(grow(workbook(tmp_path, change, One=ROWS)))["One"]
    assert (page["A3"].value, page["A2"].font.b, page["A3"].font.b) == ("so hi", True, True)
    assert page.column_dimensions["A"].width == 60
    assert page.tables["Set"].ref == "A1:C3"
    assert page.tables["Set"].column_names == ["text", "intent", "paraphrase_of"]


@pytest.mark.parametrize("new_only", [False, True])
def test_added_cells_stay_text(tmp_path, new_only):
    dataset = workbook(tmp_path, One=[["text", "intent", "n"], ["1+1", "@home", -5]])
    grown = grow(dataset, new_only=new_only, words="=")
    *_, row = openpyxl.load_workbook(grown)["One"].rows
    found = [(cell.value, cell.data_type, cell.quotePrefix) for cell in row[:3]]
    assert found == [("=1+1", "s", True), ("@home", "s", True), (-5, "n", False)]
    assert pairs(Workbook(grown, Reading()))[-1] == ("=1+1", "@home")


@pytest.mark.parametrize("new_only", [False, True])
def test_the_output_has_no_trace_of_the_clock(tmp_path, new_only):
    dataset = workbook(tmp_path, One=ROWS)
    first, second = (grow(dataset, name, new_only) for name in ("1.xlsx", "2.xlsx"))
    assert first.read_bytes() == second.read_bytes()
    with zipfile.ZipFile(first) as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


@pytest.mark.parametrize("text", ["a\x07b", "a\rb", "_x0041_", "a" * 32_768], ids=range(4))
def test_a_text_that_a_cell_cannot_hold_is_refused(tmp_path, text):
    dataset = workbook(tmp_path, One=ROWS)
    source = next(dataset.examples())
    assert dataset.can_hold(source, Utterance("a <b> &\nc"))
    assert not dataset.can_hold(source, Utterance(text))


def test_a_workbook_with_a_chart_gives_only_its_new_rows(tmp_path):
    dataset = workbook(tmp_path, lambda page: page.add_chart(BarChart()), One=ROWS)
    with pytest.raises(InputError, match=r"has charts, .* --new-only"):
        dataset.check_can_write(new_only=False)
    dataset.check_can_write(new_only=True)
    assert values(grow(dataset, new_only=True))["One"][1] == ["so hi", "greet", 2]


SPARKLINES = '<extLst><ext uri="{05C60535-1F16-4fd2-B633-F4F36F0B64E0}"/></extLst></worksheet>'
MERGED = '</sheetData><mergeCells><mergeCell ref="D1:ZZ99999"/></mergeCells>'


@pytest.mark.parametrize(
    ("part", "old", "new", "message"),
    [
        ("xl/media/image1.png", "", "x", "has images"),
        ("xl/pivotTables/pivotTable1.xml", "", "x", "has pivot tables"),
        (SHEET, "</worksheet>", SPARKLINES, "sparkline"),
        (SHEET, "</sheetData>", MERGED, "over 1,000,000 cells"),
        (SHEET, "</sheetData>", "", "not a sound xlsx"),
        (SHEET, "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet', "not a sound xlsx"),
        ("../outside", "", "x", "leads outside"),
    ],
    ids=range(7),
)
def test_loss_and_damage_are_refused_before_the_work(tmp_path, part, old, new, message):
    dataset = workbook(tmp_path, One=ROWS)
    patch(dataset.path, part, old, new)
    with pytest.raises(InputError, match=message):
        dataset.check_can_write(new_only=False)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "is empty"),
        ([*ROWS, ["=A2", "x"]], "sheet 'One', row 3: a formula has no saved result"),
        ([["words", "intent"], ["hi", "x"]], "row 1: .* --text-column"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_where(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        pairs(workbook(tmp_path, One=rows))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xls", b"", r"old \.xls format"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0", "password"),
        ("a.xlsx", b"text,intent\n", "not a zip"),
    ],
)
def test_another_kind_of_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        pairs(Workbook(tmp_path / name, Reading()))


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_MEMBERS", "files, and the limit"), ("MAX_UNPACKED_MB", "unpacks")]
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(archives, limit, 0)
    with pytest.raises(InputError, match=message):
        pairs(workbook(tmp_path, One=ROWS))


def test_an_archive_with_a_name_twice_is_refused(tmp_path):
    dataset = workbook(tmp_path, One=ROWS)
    with zipfile.ZipFile(dataset.path, "a") as archive, pytest.warns(match="Duplicate"):
        archive.writestr(SHEET, "")
    with pytest.raises(InputError, match="twice"):
        pairs(dataset)


def test_an_encoding_is_refused(tmp_path):
    with pytest.raises(InputError, match="--encoding"):
        Workbook(tmp_path / "a.xlsx", Reading(encoding="utf-8"))
