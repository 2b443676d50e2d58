import json
import os
import uuid
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords.errors import InputError
from otherwords.files import appearing_whole
from otherwords.formats.datasets.dialogflow import DialogflowExport, is_dialogflow_folder
from otherwords.formats.datasets.dialogflow_phrases import Phrase, addition_id
from otherwords.formats.datasets.interface import Reading, Slot, Utterance

BOOK = "intents/book_train_usersays_en.json"
BRITISH = "intents/book_train_usersays_en-gb.json"
SAVED = (2021, 3, 4, 5, 6, 8)


def plain(text):
    return {"text": text, "userDefined": False}


def city(text, alias):
    return {"text": text, "meta": "@city", "alias": alias, "userDefined": True}


def phrase(*chunks, **fields):
    return {"id": "1", "data": list(chunks), "isTemplate": False, "count": 2, "lang": "en"} | fields


IGNORED = {"text": "one", "meta": "@sys.ignore", "userDefined": True}
TRIP = phrase(plain("from "), city("York", "origin"), plain(" to"), city(" York", "goal"))
CONTENTS = {
    "package.json": {"version": "1.0.0"},
    "agent.json": {"language": "en"},
    "intents/book_train.json": {"name": "book/train", "fallbackIntent": False},
    BOOK: [
        TRIP,
        phrase(plain("to @city:goal"), isTemplate=True),
        phrase(plain("the café "), IGNORED),
        phrase(),
    ],
    BRITISH: [phrase(plain("a return, please"), lang="en-gb")],
    "intents/book_train_usersays_es.json": [phrase(plain("un billete"), lang="es")],
    "intents/Fallback.json": {"name": "Fallback", "fallbackIntent": True},
    "intents/Fallback_usersays_en.json": [phrase(plain("a bus ticket"))],
    "entities/city.json": {"name": "city"},
    "entities/city_entries_en.json": [
        {"value": "BHM", "synonyms": ["Birmingham", "Brum"]},
        {"value": "Leeds", "synonyms": []},
    ],
    "entities/city_entries_es.json": [{"value": "LON", "synonyms": ["Londres"]}],
    "entities/code.json": {"name": "code", "isRegexp": True},
    "entities/code_entries_en.json": [{"value": "[A-Z]+", "synonyms": ["[A-Z]+"]}],
    "entities/trip.json": {"name": "trip", "isEnum": True},
    "entities/trip_entries_en.json": [{"value": "@city:a to @city:b"}],
}


def dumped(value):
    return json.dumps(value, indent=2, ensure_ascii=False)


FILES = {name: dumped(value).encode() for name, value in CONTENTS.items()}
TURNED = Utterance(
    "to York from York", (Slot(13, 17, "@city", "origin"), Slot(3, 7, "@city", "goal"))
)
TURNED_PHRASE = phrase(
    plain("to "),
    city("York", "goal"),
    plain(" from "),
    city("York", "origin"),
    id=addition_id("book/train", TURNED.text),
    count=0,
)


def as_zip(folder, files=FILES, top=""):
    with zipfile.ZipFile(folder / "agent.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(top + name, SAVED), content)
    return folder / "agent.zip"


def as_folder(folder, files=FILES):
    for name, content in files.items():
        (folder / "agent" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "agent" / name).write_bytes(content)
    return folder / "agent"


def files_of(path):
    if path.is_dir():
        found = (file for file in path.rglob("*") if file.is_file())
        return {file.relative_to(path).as_posix(): file.read_bytes() for file in found}
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def grown(path, new_only=False, name="out"):
    export = DialogflowExport(path, Reading())
    source = list(export.examples())[1]
    assert export.can_hold(source, TURNED)
    assert export.writes_a_folder(new_only) == path.is_dir()
    with appearing_whole(path.with_name(name)) as target:
        export.write(target, iter([(source, [TURNED])]), new_only)
    return path.with_name(name)


@pytest.fixture(params=[as_zip, as_folder])
def save(request, tmp_path):
    return lambda files=FILES: request.param(tmp_path, files)


def test_detection(tmp_path):
    assert is_dialogflow_folder(as_folder(tmp_path))
    assert not is_dialogflow_folder(tmp_path)
    assert not is_dialogflow_folder(as_zip(tmp_path))


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_a_folders_files_stay_private_and_become_writable(tmp_path):
    folder = as_folder(tmp_path)
    for name in (BOOK, BRITISH):
        (folder / name).chmod(0o400)
    output = grown(folder)
    assert [(output / name).stat().st_mode & 0o777 for name in (BOOK, BRITISH)] == [0o600] * 2


def test_reads_english_phrases_but_no_template_or_fallback(save):
    examples = list(DialogflowExport(save(), Reading()).examples())
    assert [e.utterance for e in examples] == [
        Utterance("a return, please"),
        Utterance(
            "from York to York", (Slot(5, 9, "@city", "origin"), Slot(13, 17, "@city", "goal"))
        ),
        Utterance("the café one", (Slot(9, 12, "@sys.ignore"),)),
    ]
    assert {(e.intent, e.is_addition) for e in examples} == {("book/train", False)}
    assert examples[2].where.endswith(f"{BOOK}, phrase 3")


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-le", "\n"),
        ("", "cp1252", "\r\n"),
    ],
)
def test_only_the_phrase_is_inserted(save, mark, encoding, newline):
    def saved(phrases):
        return FILES | {BOOK: (mark + dumped(phrases).replace("\n", newline)).encode(encoding)}

    output = grown(save(saved(CONTENTS[BOOK])))
    assert files_of(output) == saved([*CONTENTS[BOOK], TURNED_PHRASE])


def test_a_second_run_knows_the_additions(save):
    examples = list(DialogflowExport(grown(save()), Reading()).examples())
    assert [e.utterance.text for e in examples if e.is_addition] == [TURNED.text]
    assert uuid.UUID(TURNED_PHRASE["id"]).version == 5


def test_new_only_keeps_all_but_the_old_phrases(save):
    files = files_of(grown(save(), new_only=True))
    assert json.loads(files.pop(BOOK)) == [TURNED_PHRASE]
    assert files == {name: content for name, content in FILES.items() if "usersays" not in name}


def test_a_zip_with_a_top_folder_keeps_its_order_and_dates(tmp_path):
    files = {"": b""} | FILES | {"intents/._a_usersays_en.json": b"\0\5", "naïve.png": b"\xff"}
    path = as_zip(tmp_path, files, top="My agent/")
    output = grown(path)
    with zipfile.ZipFile(output) as archive:
        members = [(member.filename, member.date_time) for member in archive.infolist()]
    assert members == [(f"My agent/{name}", SAVED) for name in files]
    assert json.loads(files_of(output)[f"My agent/{BOOK}"])[-1] == TURNED_PHRASE
    assert grown(path, name="again").read_bytes() == output.read_bytes()


def test_hidden_folders_are_left_out(tmp_path):
    path = as_folder(tmp_path, FILES | {".git/HEAD": b"main", ".gitignore": b"*.zip"})
    assert set(files_of(grown(path))) == {*FILES, ".gitignore"}


@pytest.mark.parametrize("name", ["out", "agent"])
def test_a_linked_file_is_not_written_through(tmp_path, name):
    path = as_folder(tmp_path)
    elsewhere = (path / BOOK).rename(tmp_path / "elsewhere.json")
    (path / BOOK).symlink_to(elsewhere)
    assert json.loads(files_of(grown(path, name=name))[BOOK])[-1] == TURNED_PHRASE
    assert elsewhere.read_bytes() == FILES[BOOK]


def test_a_linked_folder_is_refused(tmp_path):
    path = as_folder(tmp_path)
    (path / "intents").symlink_to((path / "intents").rename(tmp_path / "elsewhere"))
    with pytest.raises(InputError, match="intents is a link"):
        DialogflowExport(path, Reading())


def test_lookups_are_plain_english_entries(save):
    assert DialogflowExport(save(), Reading()).lookups() == {
        "@city": [("Birmingham", "BHM"), ("Brum", "BHM"), ("Leeds", "Leeds")]
    }


def test_what_a_phrase_can_hold(save):
    export = DialogflowExport(save(), Reading())
    bare, trip, ignoring = export.examples()
    origin, goal = TURNED.slots
    assert export.can_hold(
        trip, Utterance("to Brum from York", (origin, replace(goal, value="BHM")))
    )
    assert not export.can_hold(trip, replace(TURNED, slots=(replace(origin, start=5), goal)))
    assert not export.can_hold(trip, replace(TURNED, slots=(goal,)))
    assert export.can_hold(ignoring, Utterance("that one", (Slot(5, 8, "@sys.ignore"),)))
    assert not export.can_hold(ignoring, Utterance("that May", (Slot(5, 8, "@sys.ignore"),)))
    assert [export.can_hold(bare, Utterance("a" * n)) for n in (0, 768, 769)] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({BOOK: b"[\n{]"}, f"{BOOK}, line 2"),
        ({BOOK: b"{}"}, f"{BOOK}: this must be a list"),
        ({BOOK: b"[3]"}, "phrase 1: this must be an object"),
        ({BOOK: b'[{"data": [{"text": 3}]}]'}, r"phrase 1.data\[0\].text: this must be text"),
        ({BOOK: b"[\0]"}, f"agent(.zip)?/{BOOK}, line 1: these bytes"),
        ({"intents/book_train.json": b"{}"}, "book_train.json, name: this must be text"),
        ({"intents/book_train.json": None}, "has no intents/book_train.json beside it"),
        ({"agent.json": None}, "holds no agent.json"),
        ({BOOK: None, BRITISH: None}, "no English training phrases"),
    ],
)
def test_a_fault_is_named(save, changes, message):
    path = save({name: content for name, content in (FILES | changes).items() if content})
    with pytest.raises(InputError, match=message):
        DialogflowExport(path, Reading())


def test_a_damaged_member_is_found_before_any_work(tmp_path):
    path = as_zip(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"1.0.0", b"2.0.0"))
    with pytest.raises(InputError, match=r"package\.json is damaged"):
        DialogflowExport(path, Reading())


def test_settings_that_do_not_fit_are_refused(tmp_path):
    path = as_folder(tmp_path)
    with pytest.raises(InputError, match="no columns"):
        DialogflowExport(path, Reading(text_column="text"))
    with pytest.raises(InputError, match=r"Take \.zip off"):
        DialogflowExport(path, Reading(output=tmp_path / "out.zip")).check_can_write(False)


@given(st.lists(st.text('ab @"\\é🚂'), min_size=3, max_size=3))
def test_any_wording_reads_back(gaps):
    first = len(gaps[0])
    second = first + 4 + len(gaps[1])
    goal, origin = (
        Slot(first, first + 4, "@city", "goal"),
        Slot(second, second + 4, "@city", "origin"),
    )
    new = Utterance("York".join(gaps), (origin, goal))
    fields = Phrase.read(TRIP, "here").spell(new, "book")
    assert Phrase.read(fields, "here").utterance == Utterance(new.text, (goal, origin))
