"""Every format, from the file's name through a whole `augment` run and back."""

import gzip
import io
import json
import zipfile
from collections import Counter

import openpyxl
import pytest

from otherwords import InputError
from otherwords.formats.datasets.detect import open_dataset
from otherwords.formats.datasets.interface import Reading
from tests.scripted import offering, rotating

# Each example: the words before its slot, the slot's, the words after, and the intent.
EXAMPLES = [
    ("book my seat for ", "Leeds", " early tomorrow", "travel"),
    ("will it rain over ", "New York", " this evening", "weather"),
]


def annotated(form="[{}](city)"):
    return [(head + form.format(city) + tail, intent) for head, city, tail, intent in EXAMPLES]


def rasa(examples):
    items = (f"- intent: {intent}\n  examples: |\n    - {text}\n" for text, intent in examples)
    return 'version: "3.1"\nnlu:\n' + "".join(items)


def table(delimiter, rows):
    return "".join(delimiter.join(row) + "\r\n" for row in rows)


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "intent"), *annotated()]:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def rows(offset=int):
    return [
        {
            "text": head + city + tail,
            "intent": intent,
            "entities": [
                {"start": offset(len(head)), "end": offset(len(head + city)), "entity": "city"}
            ],
        }
        for head, city, tail, intent in EXAMPLES
    ]


def json_lines(offset=int):
    return "".join(json.dumps(row) + "\n" for row in rows(offset))


def chunks(head, city, tail, **about):
    return {"data": [{"text": head}, {"text": city, **about}, {"text": tail}]}


def conll():
    lines = []
    for head, city, tail, intent in EXAMPLES:
        lines += [f"# intent = {intent}", *(f"{word}\tO" for word in head.split())]
        lines += [f"{word}\t{tag}-city" for word, tag in zip(city.split(), "BI", strict=False)]
        lines += [*(f"{word}\tO" for word in tail.split()), ""]
    return "\n".join(lines)


def alexa():
    intents = [
        {"name": intent, "slots": [{"name": "place", "type": "city"}], "samples": [text]}
        for text, intent in annotated("{{place}}")
    ]
    return json.dumps({"interactionModel": {"languageModel": {"intents": intents}}})


def dialogflow():
    files = {"agent.json": {"language": "en"}}
    for *parts, intent in EXAMPLES:
        files[f"intents/{intent}.json"] = {"name": intent}
        files[f"intents/{intent}_usersays_en.json"] = [chunks(*parts, meta="@city", alias="place")]
    return {name: json.dumps(content) for name, content in files.items()}


def zipped(files):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


SETS = {
    "nlu.yml": rasa(annotated()),
    "rasa": {"a.yml": rasa(annotated()[:1]), "more/b.yaml": rasa(annotated()[1:])},
    "rows.csv": table(";", [("Utterance", "Intent"), *annotated()]).encode("utf-8-sig"),
    "rows.tsv": table("\t", annotated("[city : {}]")),
    "tabs.txt": table("\t", [("text", "label"), *annotated()]).encode("utf-16"),
    "rows.xlsx": workbook(),
    "rows.jsonl": json_lines(),
    "rows.jsonl.gz": gzip.compress(json_lines().encode()),
    "lines.json": json_lines(),
    "list.jsonl": json.dumps(rows(), indent=2),
    "rows.json": json.dumps(rows(), indent=2),
    "snips.json": json.dumps({i: [chunks(*parts, entity="city")] for *parts, i in EXAMPLES}),
    "tokens.conll": conll(),
    "tokens.txt": conll(),
    "en-GB.json": alexa(),
    "agent.zip": zipped(dialogflow()),
    "agent": dialogflow(),
    "plain.txt": "\n".join(text for text, _ in annotated()),
}
UNMARKED = ("en-GB.json", "plain.txt")


def save(path, content):
    if isinstance(content, dict):
        for name, inner in content.items():
            save(path / name, inner)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path):
    """Each example's intent, text, slots and mark."""
    return Counter(
        (
            example.intent,
            (said := example.utterance).text,
            tuple((said.words_of(slot), slot.entity.lstrip("@")) for slot in said.slots),
            example.is_addition,
        )
        for example in open_dataset(path, Reading()).examples()
    )


def expected(name, turns, swapped=False):
    """The examples, with each number of `turns` of their first words moved to the end."""
    found = Counter()
    for index, (head, _, tail, intent) in enumerate(EXAMPLES):
        city = "{place}" if name == "en-GB.json" else EXAMPLES[index - swapped][1]
        words = [*head.split(), city, *tail.split()]
        for turn in turns:
            text = " ".join(words[turn:] + words[:turn])
            is_marked = bool(turn) and name not in UNMARKED
            found[None if name == "plain.txt" else intent, text, ((city, "city"),), is_marked] += 1
    return found


@pytest.mark.parametrize("swap_slots", [False, True], ids=["same", "swapped"])
@pytest.mark.parametrize("new_only", [False, True], ids=["whole", "new"])
@pytest.mark.parametrize("name", SETS)
def test_a_set_gains_its_paraphrases_with_their_slots(tmp_path, name, new_only, swap_slots):
    path = save(tmp_path / name, SETS[name])
    output = tmp_path / ("new.yml" if new_only and name == "rasa" else f"out-{name}")
    keywords = {"n": 4, "new_only": new_only, "swap_slots": swap_slots}
    if swap_slots and name == "en-GB.json":
        with pytest.raises(InputError, match="without swapping"):
            rotating().augment(path, output, **keywords)
        return
    summary = rotating().augment(path, output, **keywords)
    originals = Counter() if new_only else expected(name, [0])
    assert read(output) == originals + expected(name, [1, 2, 3, 4], swap_slots)
    assert (summary.read, summary.added, summary.sources_with_none) == (2, 8, 0)
    assert read(path) == expected(name, [0])
    assert set(tmp_path.iterdir()) == {path, output}


@pytest.mark.parametrize("swap_slots", [False, True], ids=["same", "swapped"])
@pytest.mark.parametrize("name", [name for name in SETS if name not in UNMARKED])
def test_a_marked_set_grows_once(tmp_path, name, swap_slots):
    path = save(tmp_path / name, SETS[name])
    runs = [rotating().augment(path, path, overwrite=True, swap_slots=swap_slots) for _ in "12"]
    assert [(run.read, run.added) for run in runs] == [(2, 6), (8, 0)]
    assert read(path).total() == 8


@pytest.mark.parametrize("name", SETS)
def test_a_set_that_gains_nothing_stays_whole(tmp_path, name):
    path, output = save(tmp_path / name, SETS[name]), tmp_path / f"out-{name}"
    summary = offering().augment(path, output)
    assert (summary.added, summary.sources_with_none) == (0, 2)
    assert read(output) == expected(name, [0])


@pytest.mark.parametrize("name", [name for name in SETS if "." in name])
def test_an_empty_file_is_refused_by_name(tmp_path, name):
    with pytest.raises(InputError, match=name):
        rotating().augment(save(tmp_path / name, ""), tmp_path / f"out-{name}")


@pytest.mark.parametrize("name", ["nlu.yml", "rows.tsv", "rows.json", "rows.jsonl", "plain.txt"])
def test_a_code_fence_is_named_as_the_fault(tmp_path, name):
    path = save(tmp_path / name, f"\n```text\n{SETS[name]}\n```\n")
    with pytest.raises(InputError, match=f"{name}, line 2: .* code fence"):
        rotating().augment(path, tmp_path / f"out-{name}")


@pytest.mark.parametrize("offset", [float, str])
def test_offsets_keep_their_spelling(tmp_path, offset):
    path, output = save(tmp_path / "a.jsonl", json_lines(offset)), tmp_path / "out.jsonl"
    rotating().augment(path, output, n=4, new_only=True)
    assert read(output) == expected("a.jsonl", [1, 2, 3, 4])
    entities = [json.loads(line)["entities"][0] for line in output.read_text().splitlines()]
    assert {type(entity[edge]) for entity in entities for edge in ("start", "end")} == {offset}


@pytest.mark.parametrize(
    ("name", "output", "message"),
    [
        ("plain.txt", "out.xlsx", r"in \.txt"),
        ("tokens.txt", "out.json", r"in \.txt"),
        ("rows.csv", "out.tsv", r"in \.csv"),
        ("rows.xlsx", "out.xls", r"in \.xlsx"),
        ("rasa", "out.csv", r"in \.yml"),
        ("rasa", "out.yml.gz", "gzipped"),
        ("rows.xlsx", "out.xlsx.gz", "gzipped"),
        ("agent.zip", "out.zip.gz", "gzipped"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(tmp_path, name, output, message):
    with pytest.raises(InputError, match=message):
        rotating().augment(save(tmp_path / name, SETS[name]), tmp_path / output, new_only=True)


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("lines.json", "out.jsonl"),
        ("tokens.txt", "out.conll"),
        ("tabs.txt", "out.tsv"),
        ("rasa", "out.yaml"),
        ("rows.csv", "out.csv.gz"),
    ],
)
def test_another_name_for_the_same_format_will_do(tmp_path, name, output):
    rotating().augment(save(tmp_path / name, SETS[name]), tmp_path / output, n=4, new_only=True)
    assert read(tmp_path / output) == expected(name, [1, 2, 3, 4])


def test_a_slot_is_not_swapped_for_its_own_synonym(tmp_path):
    entries = [{"value": "NYC", "synonyms": ["New York", "the Big Apple", "Gotham"]}]
    entity = {"city.json": '{"name": "city"}', "city_entries_en.json": json.dumps(entries)}
    path = save(tmp_path / "agent", dialogflow() | {"entities": entity})
    rotating().augment(path, tmp_path / "out", n=4, only="weather", swap_slots=True, new_only=True)
    assert [slots for _, _, slots, _ in read(tmp_path / "out")] == [(("Leeds", "city"),)] * 4
