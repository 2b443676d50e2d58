import gzip
import json
from pathlib import Path

import openpyxl
import pytest

from otherwords.errors import InputError
from otherwords.formats.pairs import Wording, read_records, read_sentences, read_utterances
from otherwords.text.spans import Span, Text

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_corpora = pytest.mark.skipif(not SHARED.is_dir(), reason="the corpora are not beside us")

PAIRS = [("Is the café open?", "Is it open, the café?", True), ("I lost it", "I found it", False)]
CSV = 'source,target,label\nIs the café open?,"Is it open, the café?",1\nI lost it,I found it,0\n'
TSV = "".join(f"{source}\t{target}\t{int(label)}\n" for source, target, label in PAIRS)
OBJECTS = [{"source": s, "target": t, "label": label} for s, t, label in PAIRS]
JSONL = "".join(json.dumps(row) + "\n" for row in OBJECTS)
QUORA = "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, content, encoding="utf-8"):
        data = (content if isinstance(content, str) else json.dumps(content)).encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return save


def pairs_in(path):
    return [(r.source, w.text, w.usable) for r in read_records(path) for w in r.wordings]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", CSV, "utf-8"),
        ("a.csv", CSV.replace("\n", "\r\n"), "utf-8-sig"),
        ("a.csv", CSV, "cp1252"),
        ("a.CSV.gz", CSV, "utf-16"),
        ("a.csv", "Source,our export\n\n,,\n" + CSV.replace("\nI", "\n,,\n\nI"), "utf-8"),
        ("a.csv", "sep=;\n Source ;TARGET;Label\n" + TSV.replace("\t", ";"), "utf-8"),
        ("a.tsv", "source\ttarget\tlabel\n" + TSV.replace("\n", ",00\n"), "utf-8"),
        ("a.txt", "source\ttarget\tlabel\n" + TSV, "utf-16"),
        ("a.txt", TSV, "utf-8"),
        ("a.jsonl.gz", JSONL, "utf-8"),
        ("a.json", "\n" + JSONL, "utf-16"),
        ("a", JSONL, "utf-8"),
        ("a.jsonl", json.dumps(OBJECTS, indent=2), "utf-8"),
        ("a.json.gz", OBJECTS, "utf-8-sig"),
        ("a.json", {"version": 1, "pairs": OBJECTS}, "utf-8"),
        ("a.json", PAIRS, "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, caplog, name, content, encoding):
    assert pairs_in(saved(name, content, encoding)) == PAIRS
    assert caplog.messages == []


@pytest.mark.parametrize(
    "header",
    [
        "Text 1\tText 2\tLabel",
        "sentence_A\tsentence_B\tis_paraphrase",
        "question1\tquestion2\ttarget",
        "Original\tParaphrase\tlabels",
        "source\tdraft\tlabel",
    ],
)
def test_columns_go_by_their_usual_names(saved, header):
    assert pairs_in(saved("a.tsv", f"{header}\n{TSV}")) == PAIRS


def test_a_source_column_beside_a_numbered_pair_is_no_text(saved):
    assert pairs_in(saved("a.csv", "source,text1,text2\nwiki,a,b\n")) == [("a", "b", True)]


def test_a_row_gives_its_wordings_in_order(saved):
    row = {"source": " s ", "order": "o", "words": "w", "light": None, "paraphrases": ["p", "q"]}
    row |= {"near_miss": "n", "draft": "d", "label": "F", "move": "both"}
    (record,) = read_records(path := saved("a.json", row))
    assert (record.source, record.where, record.is_set) == ("s", str(path), False)
    assert record.wordings == [
        Wording("w", move="words"),
        Wording("o", move="order"),
        Wording("p", is_listed=True),
        Wording("q", is_listed=True),
        Wording("n", usable=False),
        Wording("d", usable=False, move="both"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Title\nleft,right\na,b\n", "line 2: cannot tell .* among 'left', 'right'"),
        ("a.jsonl", JSONL + '{"left": "a"}', "line 3: cannot tell .* among 'left'"),
        ("a.csv", "source,text,paraphrase\na,b,c\n", "each of 'source', 'text' could hold"),
        ("a.csv", "source,target,Target\na,b,c\n", "two columns are called 'target'"),
        ("a.csv", "original,paraphrase\na,b\nc, \n", "line 3: 'paraphrase' is blank"),
        ("a.csv", "question1,question2\na,\n", "line 2: 'question2' is blank"),
        ("a.csv", "source,target\na,b,c\n", "line 2: 3 cells under 2 columns"),
        ("a.csv", "source,target,label\na,b,0.5\n", "line 2: the label '0.5'"),
        ("a.csv", "source,target,move\na,b,jump\n", "the move 'jump'"),
        ("a.csv", "source,paraphrases\na,b\n", "must be a list"),
        ("a.csv", f"source,target\na,{'b' * 2001}\n", "over 2,000 characters"),
        ("a.csv", "source,target\n", "has no rows"),
        ("a.json", "", "has no rows"),
        ("a.json", '[{"source": "a", "target": 1}]', r"\[0\]: 'target' must be text"),
        ("a.json", '["a", "b"]', r"\[0\]: not a pair"),
        ("a.json", '[{"source": "a",\n', "line 2: not JSON"),
        ("a.jsonl", '{"texts": ["a"]}', "line 1: 'texts' needs two"),
        ("a.json", '{"annotations": [{"image_id": 1, "bbox": []}]}', r"captions_\*.json"),
        ("a.txt", "a\tb\nc\n", "line 2: expected source and target"),
        ("a.txt", "a\tb\t(5,6)\thttp://x\nc\td\thttp://x\n", "line 2: expected two texts"),
        ("a.txt", "a\t(5,6)\thttp://x\n", "cannot tell"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read_records(saved(name, content))


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_records(tmp_path / "a.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_records(tmp_path)


def test_labels_under_an_unknown_name_are_pointed_out(saved, caplog):
    read_records(saved("a.csv", "id,source,target,same\n0,a,b,1\n1,c,d,0\n2,e,f,1\n"))
    (message,) = caplog.messages
    assert "If 'same' says which are" in message


def test_a_documents_test_split_is_not_trained_on(saved, caplog):
    assert pairs_in(saved("a.json", {"train": OBJECTS[:1], "test": OBJECTS[1:]})) == PAIRS[:1]
    assert "skipped 1 row of a dev or test split" in caplog.text


def test_a_workbook_gives_every_sheet_of_pairs(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        notes=[["Read me"]],
        first=[["Our pairs"], [], ["Sentence 1", "Sentence 2", "Label"], PAIRS[0], []],
        second=[["label", "source", "target"], [0, *PAIRS[1][:2]]],
    )
    assert pairs_in(path) == PAIRS
    assert read_records(path)[0].where == f"{path}, sheet 'first', row 4"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Title"], ["left", "right"], ["a", "b"]], "among 'left', 'right'"),
        ([["source", "target"], ["=C2", "=D2"]], "row 2: the formula under 'source'"),
        ([["source", "target"], ["a", "#N/A"]], "row 2: the formula under 'target'"),
    ],
)
def test_a_faulty_workbook_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_records(workbook(tmp_path / "a.xlsx", pairs=rows))


def test_quote_marks_in_two_cells_of_a_tsv_do_not_join_them(saved):
    assert pairs_in(saved("a.tsv", 'source\ttarget\n"a b\tc d"\n')) == [('"a b', 'c d"', True)]


def test_quoras_release_and_glues_copy_are_read_whole(saved, caplog):
    lines = [
        '0\t1\t2\t"Is ""x"" y?"\tWhy?\t1',
        '1\t3\t4\t"Two',
        'lines?"\tHow?\t0',
        "2\t5\t6\tAlone?\t\t0",
        '3\t7\t8\t"Bare" quotes?\tA 5" nail?\t1',
        '4\t9\t10\t"Half of a row',
        '5\t11\t12\t"Opens\tand closes"\t0',
        '"\tIts other half?\t0',
        "6\t13\t14\tLast?\tFinal?\t1",
    ]
    path = saved("train.tsv", QUORA + "\n".join(lines))
    assert pairs_in(path) == [
        ('Is "x" y?', "Why?", True),
        ("Two\nlines?", "How?", False),
        ('"Bare" quotes?', 'A 5" nail?', True),
        ('"Opens', 'and closes"', False),
        ("Last?", "Final?", True),
    ]
    (message,) = caplog.messages
    assert "1 row with an empty question (first: line 5)" in message
    assert "2 rows cut short (first: line 7)" in message


def test_quoras_csv_skips_its_empty_questions_too(saved, caplog):
    path = saved("train.csv", QUORA.replace("\t", ",") + '0,1,2,a,"",0\n1,3,4,b,c,1\n')
    assert pairs_in(path) == [("b", "c", True)]
    assert caplog.messages == [f"{path}: skipped 1 row with an empty question (first: line 2)."]


def test_twitters_votes_decide(saved, caplog):
    path = saved("a.txt", "".join(f'" a \t{n} \t({n},6)\thttps://t.co/x\n' for n in range(7)))
    assert pairs_in(path) == [('" a', str(n), n >= 4) for n in (0, 1, 2, 4, 5, 6)]
    assert caplog.messages == [f"{path}: skipped 1 row with tied votes (first: line 4)."]


@pytest.mark.parametrize(
    ("rest", "usable"), [("\t0\thttp://x", False), ("\t1", True), ("\thttp://x", True), ("", True)]
)
def test_twitters_other_files_have_a_label_or_none(saved, rest, usable):
    assert pairs_in(saved("a.txt", f"a\tb{rest}\n")) == [("a", "b", usable)]


def test_a_tweet_that_a_spreadsheet_has_quoted_is_restored(saved):
    path = saved("a.txt", '"a ""b"" c"\t" d "\t(6,6)\thttp://x\n')
    assert pairs_in(path) == [('a "b" c', '" d "', True)]


def test_an_images_captions_are_one_set_however_long_the_line(saved, caplog):
    captions = [(7, "A cat. \n"), (8, "Alone."), (7, "One\ncat."), (7, ""), (7, "A pet.")]
    annotations = [{"image_id": image, "caption": text} for image, text in captions]
    path = saved("captions.json", {"info": {"pad": "x" * 1_100_000}, "annotations": annotations})
    for file in (path, saved("a.jsonl", {"texts": ["A cat.", "One cat.", "A pet."]})):
        (record,) = read_records(file)
        assert (record.source, record.is_set) == ("A cat.", True)
        assert record.wordings == [Wording(t, is_listed=True) for t in ("One cat.", "A pet.")]
    (message,) = caplog.messages
    assert "1 row with an empty caption" in message and "image 8" in message


@needs_corpora
@pytest.mark.parametrize(
    ("name", "records", "usable"),
    [
        ("native/quora/glue_qqp_dev.tsv", 9, 4),
        ("native/quora/quora-dev.csv", 40, 15),
        ("native/quora/quora_pairs.csv", 40, 40),
        ("native/twitter_url/Twitter_URL_Corpus_train_sample.txt", 39, 11),
        ("native/mscoco/captions_val2017.json", 8, 32),
        ("paraphrase/quora/dev.jsonl.gz", 4000, 2373),
    ],
)
def test_the_published_files_are_read(name, records, usable):
    found = read_records(SHARED / name)
    assert (len(found), sum(w.usable for r in found for w in r.wordings)) == (records, usable)


def test_sentences_are_the_originals_of_any_dataset(saved):
    rows = [{"text": "Hi there", "intent": "greet"}, {"text": "Hello", "paraphrase_of": 1}]
    assert read_sentences(saved("a.jsonl.gz", "\n".join(map(json.dumps, rows)))) == ["Hi there"]
    assert read_sentences(saved("a.txt", "One, two.\n\n Three. \n")) == ["One, two.", "Three."]
    assert read_sentences(saved("a.csv", "id,body\n1,Go on\n"), text_column="body") == ["Go on"]
    with pytest.raises(InputError, match="has no sentences"):
        read_sentences(saved("a.txt", "\n"))


def test_utterances_keep_their_slots(saved):
    path = saved("nlu.yml", "nlu:\n- intent: fly\n  examples: |\n    - fly to [Oslo](city)\n")
    assert read_utterances(path) == [Text("fly to Oslo", [Span(7, 11, "city")])]
