"""Rasa NLU YAML: what is read, what is inserted, and what is refused."""

import logging
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Reading, Slot, Utterance
from otherwords.formats.datasets.rasa import RasaFile
from otherwords.formats.datasets.rasa_annotations import parse_annotated, render_annotated
from otherwords.formats.datasets.rasa_escapes import escaped, unescaped
from otherwords.formats.datasets.rasa_folder import RasaFolder

SHARED = Path(__file__).parents[3] / "shared"
MARK = {"generated_by": "otherwords"}
GREET = "nlu:\n- intent: greet\n  examples: |\n    - hi\n"
ADDED = "- intent: greet\n  metadata:\n    generated_by: otherwords\n  examples: |\n    - so hi\n"


def saved(folder, text, name="nlu.yml", encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return RasaFile(path, Reading())


def prefixed(utterance, prefix="so "):
    by = len(prefix)
    slots = tuple(replace(s, start=s.start + by, end=s.end + by) for s in utterance.slots)
    return Utterance(prefix + utterance.text, slots)


def grow(dataset, target, new_only=False, prefix="so "):
    sources = (example for example in dataset.examples() if not example.is_addition)
    dataset.write(target, ((e, [prefixed(e.utterance, prefix)]) for e in sources), new_only)
    return target


def grown(folder, text, **options):
    return grow(saved(folder, text), folder / "out.yml", **options).read_bytes().decode()


def texts(dataset):
    return [example.utterance.text for example in dataset.examples()]


def load(text):
    return YAML(typ="safe", pure=True).load(text)


def has_every_line(output, original):
    lines = iter(output.splitlines())
    return all(line in lines for line in original.splitlines())


@pytest.mark.parametrize(
    ("written", "text", "slots"),
    [
        ("sold in [s](size)", "sold in s", [Slot(8, 9, "size")]),
        ("to [Brum](city:a:b)", "to Brum", [Slot(3, 7, "city", value="a:b")]),
        (
            '[é]{"entity":"n","role":"r","group":"1","value":2} [b](c)',
            "é b",
            [Slot(0, 1, "n", "r", "1", 2), Slot(2, 3, "c")],
        ),
        (
            '[York][{"entity": "a"}, {"entity": "b", "role": "to"}]!',
            "York!",
            [Slot(0, 4, "a"), Slot(0, 4, "b", "to")],
        ),
        ("[note] and [a] (b)", "[note] and [a] (b)", []),
        (r"\[a](b)", r"\a", [Slot(1, 2, "b")]),
        ("[see](https://x.example)", "see", [Slot(0, 3, "https", value="//x.example")]),
        ("[a [b](c)", "a [b", [Slot(0, 4, "c")]),
    ],
)
def test_annotations_are_read_as_rasa_reads_them_and_keep_their_spelling(written, text, slots):
    source = parse_annotated(written, "here")
    assert source.utterance == Utterance(text, tuple(slots))
    assert render_annotated(prefixed(source.utterance), source) == f"so {written}"


def test_two_pairs_of_brackets_lose_the_second_as_in_rasa():
    assert parse_annotated("grid[1][2]", "here").utterance == Utterance("grid1")


@pytest.mark.parametrize(
    ("written", "value", "expected"),
    [
        ("[a](city)", "Hull", "[b](city:Hull)"),
        ("[a](city:Hull)", None, "[b](city)"),
        ("[a](city)", 3, '[b]{"entity": "city", "value": 3}'),
        ("[a](city)", "x (y)", '[b]{"entity": "city", "value": "x (y)"}'),
        ('[a]{"entity":"c","role":"r","value":"A"}', None, '[b]{"entity": "c", "role": "r"}'),
        ('[a][{"entity":"c"}]', "B", '[b][{"entity": "c", "value": "B"}]'),
    ],
)
def test_a_swapped_value_is_spelled_anew(written, value, expected):
    source = parse_annotated(written, "here")
    new = Utterance("b", (replace(source.utterance.slots[0], value=value),))
    assert render_annotated(new, source) == expected


def test_slots_that_change_places_keep_their_roles(tmp_path):
    line = 'from [X]{"entity":"c","role":"from"} to [X](goal)'
    dataset = saved(tmp_path, GREET.replace("hi", line))
    [source] = dataset.examples()
    new = Utterance("to X from X", (Slot(10, 11, "c", "from"), Slot(3, 4, "goal")))
    assert dataset.can_hold(source, new)
    dataset.write(tmp_path / "out.yml", [(source, [new])], False)
    last = (tmp_path / "out.yml").read_text().splitlines()[-1]
    assert last == '    - to [X](goal) from [X]{"entity":"c","role":"from"}'


@pytest.mark.parametrize(
    "text",
    ["grid[1][2]", "[a](b)", "a\nb", "a\n- b", "a\u2028b", " a", "a ", "", "a\x07", "[a]{b}"],
)
def test_a_text_that_would_read_back_otherwise_cannot_be_held(tmp_path, text):
    dataset = saved(tmp_path, GREET)
    [source] = dataset.examples()
    assert dataset.can_hold(source, Utterance("a: \"b\" # [c]\t'd'"))
    assert not dataset.can_hold(source, Utterance(text))
    for new_only in (False, True):
        with pytest.raises(InputError, match="nothing was written"):
            dataset.write(tmp_path / "out.yml", [(source, [Utterance(text)])], new_only)


def test_examples_know_their_intent_and_line(tmp_path):
    dataset = saved(
        tmp_path,
        'nlu:\n- intent: no\n  examples: |\n    - "a" # b  \n\n    -c\n'
        "- regex: r\n  examples: |\n    - [a-z]{2}\n"
        "- intent: faq/x\n  examples:\n  - text: |\n      d\n  - text: e\n- intent: none\n",
    )
    found = [(e.intent, e.utterance.text, e.where.split(", ")[-1]) for e in dataset.examples()]
    assert found == [
        ("no", '"a" # b', "line 4"),
        ("no", "c", "line 6"),
        ("faq/x", "d", "line 13"),
        ("faq/x", "e", "line 14"),
    ]


def test_additions_follow_their_item_and_comments_stay_with_theirs(tmp_path):
    own, rest = "  # about greet\n\n", "# about s\n- synonym: s\n  examples: |\n    - t\n"
    assert grown(tmp_path, GREET + own + rest) == GREET + own + ADDED + "\n" + rest


def test_additions_are_indented_as_their_item_is(tmp_path):
    text = "nlu:\n    -   intent: a\n        examples: |\n            - hi\n"
    assert grown(tmp_path, text) == text + (
        "    -   intent: a\n        metadata:\n            generated_by: otherwords\n"
        "        examples: |\n            - so hi\n"
    )


@pytest.mark.parametrize("ending", ["", "\n", "\n- intent: z\n", "\n\n\nrules: []\n", "\n...\n"])
@pytest.mark.parametrize(
    "item",
    [
        "- intent: a\n  examples: |-\n    - hi",
        "- intent: a\n  examples: |+\n    - hi\n\n",
        "- intent: a\n  examples: |1 # note\n   - hi",
        "- intent: a\n  examples: >\n    - hi\n\n    - there",
        '- intent: a\n  examples: "- hi\\n- there"\n      # deep',
        "- intent: a\n  examples: '- hi\n\n    - there'",
        "- examples: |\n    - hi\n# inside\n  intent: a\n  metadata:",
        "- intent: a\n  examples: |\n    - hi\n  metadata:\n    note: |+\n      x\n\n",
        "-\n  intent: a\n  examples:\n    - text: hi\n    -",
        "- # note\n  intent: a\n  examples: [{text: hi},\n    {text: there}\n  ]",
        "- &a\n  intent: a\n  examples: &b |\n    - hi\n- *a\n- intent: b\n  examples: *b",
        "- &a {intent: a, examples: '- hi'}\n- <<: *a\n  intent: b",
    ],
)
def test_every_way_of_writing_an_item_takes_additions(tmp_path, item, ending):
    text = f"---\nnlu:\n{item}{ending}"
    output = grown(tmp_path, text)
    assert has_every_line(output, text)
    data = load(output)
    kept = [i for i in data["nlu"] if "generated_by" not in (i.get("metadata") or {})]
    assert {**data, "nlu": kept} == load(text if text.endswith("\n") else f"{text}\n")
    added = [e for e in RasaFile(tmp_path / "out.yml", Reading()).examples() if e.is_addition]
    sources = texts(RasaFile(tmp_path / "nlu.yml", Reading()))
    assert "hi" in sources
    assert [e.utterance.text for e in added] == [f"so {source}" for source in sources]


@pytest.mark.parametrize(
    ("mark", "encoding", "newline", "is_ended"),
    [
        ("", "utf-8", "\r\n", True),
        ("", "utf-8", "\r", True),
        ("", "utf-8", "\r\n", False),
        ("\ufeff", "utf-8", "\n", True),
        ("\ufeff", "utf-16-be", "\r\n", True),
        ("", "cp1252", "\n", True),
    ],
)
def test_a_file_is_written_as_it_was_saved(tmp_path, mark, encoding, newline, is_ended):
    def as_saved(text):
        text = text.replace("hi", "café noir")
        return mark + (text if is_ended else text[:-1]).replace("\n", newline)

    dataset = saved(tmp_path, as_saved(GREET), encoding=encoding)
    assert texts(dataset) == ["café noir"]
    output = grow(dataset, tmp_path / "out.yml")
    assert output.read_bytes() == as_saved(GREET + ADDED).encode(encoding)
    assert dataset.can_hold(next(dataset.examples()), Utterance("茶")) == (encoding != "cp1252")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("{a: 1, b: [no, '2', ~], 3: {}}", {"a": 1, "b": ["no", "2", None], 3: {}}),
        ("*m", {"team": "x\ny"}),
        ("{<<: *m, a: 1}", {"team": "x\ny", "a": 1}),
        ("{generated_by: Ann}", {"source_generated_by": "Ann"}),
        ("[1, 2]", {"source_metadata": [1, 2]}),
        ("", {}),
    ],
)
@pytest.mark.parametrize("new_only", [False, True])
def test_metadata_of_any_type_is_kept(tmp_path, written, expected, new_only):
    text = (
        f'shared: &m {{team: "x\\ny"}}\nnlu:\n- intent: a\n  metadata: {written}\n'
        "  examples:\n  - text: hi\n    metadata: *m\n  - text: ho\n"
    )
    assert load(grown(tmp_path, text, new_only=new_only))["nlu"][-1] == {
        "intent": "a",
        "metadata": MARK | expected,
        "examples": [{"text": "so hi", "metadata": {"team": "x\ny"}}, {"text": "so ho"}],
    }


def test_an_ascii_file_decodes_escapes_and_stays_ascii(tmp_path):
    text = GREET.replace("hi", r"caf\u00e9 \ud83d\ude00 [x](y)")
    [source] = saved(tmp_path, text).examples()
    assert source.utterance == Utterance("café 😀 x", (Slot(7, 8, "y"),))
    assert grown(tmp_path, text, prefix="it’s ").isascii()
    assert texts(RasaFile(tmp_path / "out.yml", Reading())) == ["café 😀 x", "it’s café 😀 x"]


@pytest.mark.parametrize("start", ["# é\n", "\ufeff"])
def test_any_other_file_keeps_escapes_as_text_even_in_a_file_of_additions(tmp_path, start):
    dataset = saved(tmp_path, start + GREET.replace("hi", r"\u00e9"))
    assert texts(dataset) == [r"\u00e9"]
    assert texts(RasaFile(grow(dataset, tmp_path / "new.yml", True), Reading())) == [r"so \u00e9"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("\\uU0e9é😀 "))
def test_any_text_survives_escaping(text):
    assert escaped(text).isascii()
    assert unescaped(escaped(text), "here") == text


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text("ab1 :#-'\"\\u[](){}$&*|\t\né", max_size=8), st.booleans())
def test_what_can_be_held_reads_back(tmp_path_factory, prefix, is_list):
    folder = tmp_path_factory.mktemp("held")
    text = GREET.replace("|\n    - ", "\n  - text: ") if is_list else GREET
    dataset = saved(folder, text.replace("hi", "to [Hull](city)"))
    [source] = dataset.examples()
    new = prefixed(source.utterance, prefix)
    if dataset.can_hold(source, new):
        output = RasaFile(grow(dataset, folder / "out.yml", prefix=prefix), Reading())
        assert [e.utterance for e in output.examples()] == [source.utterance, new]
    else:
        assert prefix.startswith(" ") or set(prefix) & set("[\n")


def test_variables_are_never_filled_in_and_keep_their_quoting(tmp_path, monkeypatch):
    monkeypatch.setenv("BOT", "Ada")
    text = (
        "nlu:\n- intent: a_${BOT}\n  metadata:\n    bare: ${BOT}\n    quoted: '${BOT}'\n"
        "  examples:\n  - text: hi ${BOT}\n  - text: 'ho ${BOT}'\n"
    )
    assert grown(tmp_path, text) == text + (
        "- intent: a_${BOT}\n  metadata:\n    generated_by: otherwords\n    bare: ${BOT}\n"
        '    quoted: "${BOT}"\n  examples:\n  - text: so hi ${BOT}\n  - text: "so ho ${BOT}"\n'
    )
    dataset = saved(tmp_path, text)
    bare, quoted = dataset.examples()
    needs_quotes = Utterance("note: ${BOT}")
    assert not dataset.can_hold(bare, needs_quotes)
    assert dataset.can_hold(quoted, needs_quotes)


def test_new_only_is_a_marked_file_of_the_same_version(tmp_path):
    dataset = saved(tmp_path, f'version: "2.0"\n{GREET}responses: {{}}\n')
    item = {"intent": "greet", "metadata": MARK, "examples": "- so hi\n"}
    assert load(grow(dataset, tmp_path / "new.yml", True)) == {"version": "2.0", "nlu": [item]}
    dataset.write(tmp_path / "none.yml", [], True)
    assert load(tmp_path / "none.yml") == {"version": "2.0", "nlu": []}


def test_a_list_in_brackets_takes_no_lines_but_allows_new_only(tmp_path):
    dataset = saved(tmp_path, '{"nlu": [{intent: greet, examples: "- hi"}]}')
    with pytest.raises(InputError, match="--new-only"):
        dataset.check_can_write(False)
    dataset.check_can_write(True)
    assert grow(dataset, tmp_path / "new.yml", True).read_text().endswith(ADDED)


def test_a_line_with_no_dash_is_kept_and_warned_of_once(tmp_path, caplog):
    text = GREET + "    no dash\n      - too deep\n"
    with caplog.at_level(logging.WARNING, "otherwords"):
        dataset = saved(tmp_path, text)
        assert texts(dataset) == texts(dataset) == ["hi"]
        assert grow(dataset, tmp_path / "out.yml").read_text() == text + ADDED
    [message] = caplog.messages
    assert "nlu.yml, line 5 (and 1 more)" in message


BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))
BROKEN = [
    ("stories: []\n", "top-level 'nlu'"),
    ("nlu: hello\n", "line 1: 'nlu' must be a list"),
    ("nlu:\n- story: x\n", "line 2: Rasa knows no such item"),
    (GREET + " x: [\n", "line 5: not one YAML document"),
    (GREET + "---\na: 1\n", "line 5: not one YAML document"),
    (GREET + "nlu: []\n", "line 5: a second 'nlu'"),
    (GREET + "    - a\x07\n", "line 5: .*U.0007"),
    (GREET + "    - C:\\users\n", "line 5: .*escape"),
    (GREET + "    - [a]{entity: b}\n", "line 5: .*not JSON"),
    (GREET + '    - [a]{"role": "b"}\n', "line 5: Rasa refuses"),
    (GREET + '    - [a]{"entity": "b", "group": 1}\n', "line 5: Rasa refuses"),
    (GREET + '    - [a]{"entity": "b", "value": true}\n', "line 5: Rasa refuses"),
    (GREET + "    - " + "[" * 10_001, "line 5: an example of over 10,000"),
    (GREET.replace("greet", "a/b/c"), "line 2: .*one '/'"),
    (GREET.replace("greet", "12"), "line 2: .*name as text"),
    (GREET.replace(" |", ""), "line 4: .*needs a 'text'"),
    (GREET + "- lookup: a\n  examples:\n  - b\n", "line 7: .*must be text"),
    ("version: 3.1\n" + GREET, "line 1: .*in quotes"),
    ('version: "3.10"\n' + GREET, "line 1: Rasa skips"),
    (BOMB + GREET, "aliases stand for over"),
    (CHAIN + GREET, "nested over 50"),
    ("nlu: &a [*a]\n", "line 1: .*its own anchor"),
    ("nlu: " + "[" * 60, "line 1: nested over 50"),
]


@pytest.mark.parametrize(("text", "message"), BROKEN, ids=range(len(BROKEN)))
def test_a_broken_file_is_refused_with_its_name_and_line(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"nlu\.yml.*{message}"):
        texts(saved(tmp_path, text))


@pytest.mark.parametrize("version", ["2.0", "3", "3.1", "3.1.0"])
def test_versions_up_to_the_newest_are_read(tmp_path, version):
    assert texts(saved(tmp_path, f'version: "{version}"\n{GREET}')) == ["hi"]


@pytest.mark.parametrize("kind", [RasaFile, RasaFolder])
def test_column_names_are_refused(tmp_path, kind):
    with pytest.raises(InputError, match="--label-column"):
        kind(tmp_path, Reading(label_column="intent"))


def test_lookups_join_tables_and_the_synonyms_of_used_values_across_files(tmp_path):
    saved(tmp_path, GREET.replace("hi", "[Brum](city:Birmingham) by [rail](mode)"))
    items = [("synonym", "Birmingham", "Bham"), ("synonym", "rail", "train")]
    items += [("synonym", "unused", "x"), ("lookup", "city", "Hull"), ("regex", "city", "a+")]
    listed = "".join(f"- {kind}: {name}\n  examples: |\n    - {w}\n" for kind, name, w in items)
    saved(tmp_path, f"nlu:\n{listed}", "lists.yml")
    assert RasaFolder(tmp_path, Reading()).lookups() == {
        "city": [("Hull", None), ("Bham", "Birmingham")],
        "mode": [("train", "rail")],
    }


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "bot"
    saved(folder, GREET, "data/b.yml")
    saved(folder, GREET.replace("hi", "olé"), "data/a/more.YAML")
    saved(folder, GREET.replace("hi", "hidden"), ".git/nlu.yml")
    saved(folder, "nlu:\n  url: somewhere\n", "endpoints.yml")
    saved(folder, "{{ not: yaml\n", "chart.yml")
    saved(folder, "models\n", ".gitignore")
    saved(tmp_path, GREET, "outside.yml")
    (folder / "link.yml").symlink_to(tmp_path / "outside.yml")
    (folder / "loop").symlink_to(".")
    return folder


def test_a_folder_is_copied_with_additions_in_each_file(project, tmp_path, caplog):
    dataset = RasaFolder(project, Reading(output=project))
    assert texts(dataset) == ["olé", "hi"]
    assert ["link.yml is a link" in message for message in caplog.messages] == [True]
    assert dataset.writes_a_folder(False)
    copy = grow(dataset, tmp_path / "copy")
    assert (copy / "data/b.yml").read_text() == GREET + ADDED
    assert (copy / "data/a/more.YAML").read_text("utf-8") == (GREET + ADDED).replace("hi", "olé")
    for name in ("endpoints.yml", "chart.yml", ".gitignore"):
        assert (copy / name).read_bytes() == (project / name).read_bytes()
    assert (copy / "link.yml").readlink() == tmp_path / "outside.yml"
    assert (copy / "loop").readlink() == Path()
    assert (tmp_path / "outside.yml").read_text() == GREET
    assert not (copy / ".git").exists()


def test_a_folder_s_additions_go_in_one_file_that_a_second_run_knows(project):
    new = project / "data/new.yml"
    dataset = RasaFolder(project, Reading(output=new))
    assert not dataset.writes_a_folder(True)
    assert not dataset.holds_originals(new)
    grow(dataset, new, True)
    assert not dataset.holds_originals(new)
    assert texts(RasaFolder(project, Reading(output=new))) == ["olé", "hi"]
    again = [(e.utterance.text, e.is_addition) for e in RasaFolder(project, Reading()).examples()]
    assert again == [("olé", False), ("hi", False), ("so olé", True), ("so hi", True)]
    dataset.write(project / "none.yml", [], True)
    assert not dataset.holds_originals(project / "none.yml")


@pytest.mark.parametrize(
    "text",
    [
        GREET + ADDED,
        f"nlu:\n{ADDED}rules: []\n",
        f"nlu:\n{ADDED}- regex: r\n",
        "nlu:\n# - intent: later\n",
        "nlu: [\n",
        "",
    ],
)
def test_a_file_with_anything_of_the_user_s_holds_originals(tmp_path, text):
    assert RasaFolder(tmp_path, Reading()).holds_originals(saved(tmp_path, text).path)


def test_a_folder_with_no_nlu_file_is_refused(tmp_path):
    saved(tmp_path, "stories: []\n")
    with pytest.raises(InputError, match="top-level 'nlu' key"):
        texts(RasaFolder(tmp_path, Reading()))


@pytest.mark.parametrize(
    ("name", "count", "slots"),
    [
        ("cases/awkward-nlu.yml", 7, 8),
        ("data/native/rasa/carbon_bot/nlu.yml", 2521, 749),
        ("data/native/rasa/formbot/nlu.yml", 289, 132),
        ("data/native/rasa/knowledgebasebot/nlu.yml", 44, 53),
        ("data/native/rasa/metadata_example/nlu.yml", 0, 0),
        ("data/native/rasa/regex_example/nlu.yml", 14, 13),
        ("data/native/rasa/roles_groups/nlu.yml", 29, 27),
    ],
)
def test_real_files_keep_every_line_and_gain_every_entity(tmp_path, name, count, slots):
    if not (SHARED / name).is_file():
        pytest.skip("the shared data is not here")
    dataset = RasaFile(SHARED / name, Reading())
    before = [(e.intent, e.utterance) for e in dataset.examples()]
    assert (len(before), sum(len(utterance.slots) for _, utterance in before)) == (count, slots)
    output = grow(dataset, tmp_path / "out.yml")
    assert has_every_line(output.read_bytes(), (SHARED / name).read_bytes())
    after = list(RasaFile(output, Reading()).examples())
    assert [(e.intent, e.utterance) for e in after if not e.is_addition] == before
    added = [(e.intent, e.utterance) for e in after if e.is_addition]
    assert added == [(intent, prefixed(utterance)) for intent, utterance in before]
