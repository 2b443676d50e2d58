import gzip

import pytest

from otherwords import InputError
from otherwords.formats.rows import read_rows

PAIRS = [("Café, please", "A coffee"), ('Say "hi"', "Greet them")]
CSV = 'source,target\n"Café, please",A coffee\n"Say ""hi""",Greet them\n'
JSONL = (
    '{"source": "Café, please", "target": "A coffee"}\n'
    '{"source": "Say \\"hi\\"", "target": "Greet them"}\n'
)


def read(tmp_path, name, content, columns=("source", "target"), encoding=None):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [tuple(map(row.text, columns)) for row in read_rows(path, columns, encoding)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.replace("\n", "\r").encode("utf-16")),
        ("a.csv", "My pairs\n\n" + CSV.replace("source,target", " Source , TARGET") + ",\n\n"),
        ("a.csv", 'source;target\nCafé, please;A coffee\n"Say ""hi""";Greet them'),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.tsv", 'id\tsource\ttarget\n1\tCafé, please\tA coffee\n2\tSay "hi"\tGreet them\n'),
        ("a.txt", 'Café, please\tA coffee\n\nSay "hi"\tGreet them\n'),
        ("a.jsonl", ("\n" + JSONL + "\n").encode("utf-8-sig")),
        ("piped", "\n" + JSONL.replace("{", "{ ")),
        ("a.csv", CSV.replace(",target", ", target").replace('\n"Caf', '\n "Caf')),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, content):
    assert read(tmp_path, name, content) == PAIRS


def test_another_encoding_is_read_when_named(tmp_path):
    assert read(tmp_path, "a.csv", CSV.encode("mac-roman"), encoding="mac-roman") == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("last", ["pay £5", "a €5 fee", "naïve – “so”"])
def test_an_unmarked_encoding_is_told_however_late_it_shows(tmp_path, encoding, last):
    content = ("plain line\n" * 20_000 + last).encode(encoding)
    assert read(tmp_path, "a.txt", content, ["text"])[-1] == (last,)


def test_plain_lines_keep_blanks_and_split_only_at_line_ends(tmp_path):
    rows = read(tmp_path, "a.txt", "one\r\n\r\n two\u2028three\x0cfour", ["text"])
    assert rows == [("one",), ("",), (" two\u2028three\x0cfour",)]


def test_a_cell_may_hold_a_line_break(tmp_path):
    assert read(tmp_path, "a.csv", 'source,target\n"a\nb",c\n') == [("a\nb", "c")]
    assert read(tmp_path, "a.tsv", 'source\ttarget\na\t"b\nc"\n') == [("a", "b\nc")]


def test_an_unquoted_tsv_keeps_its_quote_marks(tmp_path):
    rows = [('"Hi" I said', "b"), ("c", '"opens'), ("d", "e"), ("f", 'closes"')]
    content = "\n".join(map("\t".join, [("source", "target"), *rows]))
    assert read(tmp_path, "a.tsv", content) == rows


def test_one_column_keeps_its_commas_and_its_empty_cells(tmp_path):
    rows = read(tmp_path, "a.tsv", 'text\nHello, friend\n""\n\nlast\n', ["text"])
    assert rows == [("Hello, friend",), ("",), ("last",)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV.encode() + b"caf\xe9,b\n", "line 4: these bytes are not utf-8"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "line 1: these bytes"),
        ("a.txt", "a\tb".encode("utf-16-le"), "line 1: these bytes"),
        ("a.txt", "a\tb\nc\n", "line 2: expected source and target"),
        ("a.txt", "x" * 1_000_001, "line 1: over 1,000,000"),
        ("a.csv", "one,two\na,b\n", "no header row names a 'source'"),
        ("a.csv", "source,target\na,b,c\n", "line 2: 3 cells under 2"),
        ("a.csv", 'source,target\n"a,b\nc,d\n', "line 2: .* quote"),
        ("a.csv", "source,source\na,b\n", "two columns"),
        ("a.jsonl", JSONL + "{oops", "line 3: not JSON"),
        ("a.jsonl", "[" * 100_000, "line 1: not JSON"),
        ("a.jsonl", '"text"', "not a JSON object"),
        ("a.jsonl", '{"source": "a"}', "there is no 'target'"),
        ("a.jsonl", '{"source": 5, "target": "b"}', "must be text"),
        ("a.jsonl", '{"source": "\\ud800", "target": "b"}', "must be text"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-12], "Cannot read"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_broken_file_gets_its_name_and_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as raised:
        read(tmp_path, name, content)
    assert name in str(raised.value)
