import csv
import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otherwords import InputError
from otherwords.formats.datasets.delimited import Delimited
from otherwords.formats.datasets.interface import Reading, Utterance
from tests.datasets.tabular import POINTER_BYTES, bytes_kept_a_row, grow, pairs, prefixed

NATIVE = Path(__file__).parents[3] / "shared" / "data" / "native"
PAIRS = [("Café, please", "order"), ("a tea for me", "order")]
CSV = 'text,intent\n"Café, please",order\na tea for me,order\n'


def table(tmp_path, content, name="a.csv", **settings):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Delimited(path, Reading(**settings))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.replace("\n", "\r").encode("utf-16")),
        ("a.csv", CSV.rstrip().encode("cp1252")),
        ("a.csv", "Examples\n\n,\n" + CSV.replace("text,intent", " User Says , INTENT") + ",\n\n"),
        ("a.csv", "sep=;\nLabel;Utterance\norder;Café, please\norder;a tea for me\n"),
        ("a.csv", "id|query|class|x\n1|Café, please|order\n2||order|x\n3|a tea for me|order|x||\n"),
        ("a.csv", "Café, please;order\na tea for me;order\n"),
        ("a.tsv", "order\tCafé, please\n\norder\ta tea for me"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
    ],
    ids=range(10),
)
def test_a_table_as_people_save_it_reads_and_grows_like_a_clean_one(tmp_path, name, content):
    dataset = table(tmp_path, content, name)
    assert pairs(dataset) == PAIRS
    grown = Delimited(grow(dataset), Reading())
    assert pairs(grown) == PAIRS + [("so " + text, intent) for text, intent in PAIRS]
    assert [example.is_addition for example in grown.examples()] == [False, False, True, True]


def test_originals_keep_their_bytes_and_origins_count_rows_as_a_spreadsheet_does(tmp_path):
    content = 'sep=;\r\nMy set\r\ntext; intent;n\r\n"a\nb";x;"1"\r\n\r\n;x;2\r\nc;y'
    dataset = table(tmp_path, content)
    header, added = "text; intent;n;paraphrase_of\r\n", '"so a\nb";x;"1";3\r\nso c;y;;6'
    assert grow(dataset).read_bytes().decode() == (
        f'sep=;\r\nMy set\r\n{header}"a\nb";x;"1";\r\n\r\n;x;2;\r\nc;y;\r\n{added}'
    )
    assert grow(dataset, "new.csv", True).read_bytes().decode() == f"sep=;\r\n{header}{added}\r\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,label\nhi,x\n", "text,label,paraphrase_of\nhi,x,\nso hi,x,2\noh hi,x,2\n"),
        (
            "tell me a joke,fun\n",
            "tell me a joke,fun,\nso tell me a joke,fun,paraphrase_of=1\n"
            "oh tell me a joke,fun,paraphrase_of=1\n",
        ),
    ],
)
def test_a_second_run_reuses_the_origin_column(tmp_path, content, expected):
    once = Delimited(grow(table(tmp_path, content)), Reading())
    assert grow(once, words="oh ").read_text() == expected


def test_a_label_with_the_name_of_a_column_makes_no_header(tmp_path):
    rows = [("how are you today", "question"), ("I am well", "answer"), ("send it now", "text")]
    assert pairs(table(tmp_path, "\n".join(map(",".join, rows * 2)))) == rows * 2


@pytest.mark.parametrize(
    ("content", "text", "label"),
    [
        ("7,x,hi\n", "3", "2"),
        ("id,intent,text\n7,x,hi\n", "3", "2"),
        ("Title\nZiel;Frage\nx;hi\n", "frage", "ZIEL"),
        ("text,query,intent\nno,hi,x\n", "query", None),
        ("0,1\nhi,x\n", "0", "1"),
    ],
)
def test_columns_may_be_given_by_name_or_number(tmp_path, content, text, label):
    assert pairs(table(tmp_path, content, text_column=text, label_column=label)) == [("hi", "x")]


def test_a_table_may_have_no_labels(tmp_path):
    assert pairs(table(tmp_path, "id,text\n1,hi\n")) == [("hi", None)]
    assert pairs(table(tmp_path, "text\nhi\n")) == [("hi", None)]


def test_an_unquoted_tsv_stays_unquoted(tmp_path):
    dataset = table(tmp_path, 'text\tlabel\n"Hi" I said\tx\n', "a.tsv")
    assert grow(dataset).read_text().splitlines()[1:] == [
        '"Hi" I said\tx\t',
        'so "Hi" I said\tx\t2',
    ]


def test_added_cells_stay_text_in_a_spreadsheet(tmp_path):
    grown = grow(table(tmp_path, "text,label,a,b\nhi,@home,-5,=1+1\n"), words="=")
    assert grown.read_text().splitlines()[1:] == ["hi,@home,-5,=1+1,", "'=hi,'@home,-5,'=1+1,2"]
    assert pairs(Delimited(grown, Reading())) == [("hi", "@home"), ("=hi", "@home")]


def test_a_text_outside_the_encoding_is_refused(tmp_path):
    dataset = table(tmp_path, CSV.encode("cp1252"))
    source = next(dataset.examples())
    assert dataset.can_hold(source, Utterance("a “café”"))
    assert not dataset.can_hold(source, Utterance("a → b"))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.text("a \"',;\t\n=-", max_size=8), st.sampled_from(",;\t"))
def test_a_text_that_can_be_held_reads_back(tmp_path_factory, middle, delimiter):
    folder = tmp_path_factory.mktemp("held")
    dataset = table(folder, f"text{delimiter}intent\nhi{delimiter}x\n")
    (source,) = dataset.examples()
    new = Utterance(f"{middle}z".strip())
    assert dataset.can_hold(source, new) or new.text.startswith("'")
    if dataset.can_hold(source, new):
        dataset.write(folder / "out.csv", [(source, [new])], new_only=False)
        assert pairs(Delimited(folder / "out.csv", Reading()))[1:] == [(new.text, "x")]
        written = io.StringIO((folder / "out.csv").read_text())
        assert list(csv.reader(written, delimiter=delimiter))[2][1:] == ["x", "2"]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("", {}, "no rows"),
        (CSV + "hi, you,x\n", {}, "line 4: 3 cells under 2"),
        (CSV + '"hi,x\nbye,y\n', {}, "line 4: .* quote"),
        ("text,query,intent\na,b,c\n", {}, "--text-column one of 'text', 'query', 'intent'"),
        ("text,class,category\na,b,c\n", {}, "--label-column"),
        ("id,intent,words\n1,x,hi\n", {}, "which of 'id', 'intent', 'words'"),
        (CSV, {"label_column": "goal"}, "there is no 'goal'"),
        (CSV, {"text_column": "words"}, "'words'.*'text', 'intent'"),
        ("Frage,Ziel\nwie geht es dir,x\nwo bist du denn,x\n", {}, "--text-column"),
        ("1,tell me a joke,x\n2,tell me a tale,x\n", {}, "number from 1"),
        ("tell me a joke,make me laugh now\n", {}, "cannot tell"),
        ("Questions,\nFrage,Ziel\nwie geht es dir,x\n", {}, "cannot tell"),
        ("text\nyes, no, maybe\n", {}, "line 2: 3 cells under 1 column"),
        ("hi,x\n", {"text_column": "3"}, "no column '3'"),
    ],
)
def test_doubt_and_damage_get_the_file_and_the_mend(tmp_path, content, settings, message):
    with pytest.raises(InputError, match=message) as raised:
        pairs(table(tmp_path, content, **settings))
    assert "a.csv" in str(raised.value)


@pytest.mark.skipif(not NATIVE.is_dir(), reason="needs the shared data")
def test_published_sets(tmp_path):
    banking = Delimited(NATIVE / "banking77" / "train.csv", Reading())
    assert pairs(banking)[0] == ("I am still waiting on my card?", "card_arrival")
    content = (NATIVE / "hwu64" / "alarm_set.csv").read_bytes()
    hwu = table(tmp_path, content, text_column="answer_annotation")
    sources = list(hwu.examples())
    second = sources[1].utterance
    assert [second.words_of(slot) for slot in second.slots] == ["tomorrow", "six", "morning"]
    assert all(hwu.can_hold(source, prefixed(source.utterance)) for source in sources)
    line = content.decode().splitlines()[2].replace('"set an', '"so set an', 1)
    assert grow(hwu, new_only=True).read_text().splitlines()[2] == line + ";3"


def test_memory_does_not_grow_with_the_file(tmp_path):
    def dataset_of(count):
        return table(tmp_path, "text,intent\n" + "wake me at six tomorrow,alarm\n" * count)

    assert bytes_kept_a_row(dataset_of) < POINTER_BYTES
