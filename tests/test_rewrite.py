"""Rewording documents, with a scripted generator and judge."""

import os
import re
import shutil
import subprocess
import textwrap
import threading

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import otherwords
from otherwords import InputError, Paraphrase, Result, Span, Text
from otherwords.cli.rewrite import rewrite
from otherwords.formats import markdown, plain_prose
from tests.scripted import Scripted, offering, rotating

OLD, NEW = "Close the old account today.", "Shut the former profile now."
SYNONYMS = {"Close": "Shut", "old": "former", "account": "profile", "today": "now"}


def reworded(text):
    return re.sub("|".join(SYNONYMS), lambda word: SYNONYMS[word[0]], text)


def swapping():
    return Scripted(lambda text, move: [reworded(text)])


# In these, OLD must stay and PROSE must change.
DOCUMENTS = [
    "---\ntitle: OLD\n\nnote: OLD\n\n---\nPROSE\n",
    '+++\ntitle = "OLD"\n\nOLD\n+++\n\nPROSE',
    "\ufeff---\nOLD\n\n---\nPROSE",
    "# OLD\n\nOLD\n===\n\nPROSE  PROSE \n\n\n***\n",
    "- PROSE\n  * [x] PROSE\n\n\t\tOLD\n\n10) PROSE\n\n    PROSE\n-\tPROSE\n- [ ] PROSE\n",
    "> PROSE\n>\n> > 1. PROSE\nPROSE\n",
    "| OLD | b |\n|---|---|\n| OLD | OLD |\n\nOLD | b\n-|-\nOLD | c\n\nPROSE",
    "```sh\necho $$\n\nOLD\n```\nPROSE\n\n    OLD\n\n$$\nOLD\n$$\n~~~\nOLD",
    "<div>\nOLD\n</div>\n\n<!--\n\nOLD\n\n-->\nPROSE <!-- OLD -->\n",
    "PROSE\n$$\nOLD\n\nOLD\n$$\nPROSE\n\n$$ OLD $$\n\n> $$\n> OLD\n> $$\n",
    "\\[\nOLD\n\\]\n\n\\begin{align}\nOLD\n\\end{align}\n\nPROSE",
    '[a]: /url "OLD"\n\nPROSE[^1] PROSE\n\n[^1]: PROSE\n[^two]: PROSE\n',
    '!!! note "OLD"\n    PROSE\n    - PROSE\n    ```\n    OLD\n\n    OLD\n    ```\n',
    ":::tip OLD\nPROSE\n:::\n\n> [!NOTE] OLD\n> PROSE\n",
    "import A from 'a'\n// OLD\n\n<Card\n  a={{b: 1}}\n  title='OLD'\n/>\n\n{/*\nOLD\n*/}\n\nPROSE",
    '{% if a %}\nPROSE\n{% endif %}\n{{< note "OLD" >}}\n\n{% raw %}\n\nOLD\n\n{% endraw %}',
    "PROSE  \nPROSE\\\nPROSE<br>\nPROSE",
    "**OLD** PROSE\n\n*OLD  \nOLD*\n\n**Note:** PROSE",
    "",
    " \n\n\u00a0\n",
]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("document", DOCUMENTS)
def test_prose_changes_and_nothing_else(document, end):
    document = document.replace("OLD", OLD).replace("\n", end)
    assert swapping().rewrite(document.replace("PROSE", OLD)) == document.replace("PROSE", NEW)


@pytest.mark.parametrize(
    "markup",
    [
        "`old account`",
        "``old ` account``",
        '[the old account](/old_(a) "old. Close it")',
        "[![old](old.png)](old)",
        "[old account][old]",
        "[old account][elsewhere]",
        "[[old account]]",
        "<https://old.example/account>",
        '<a href="old">the old account</a>',
        "&copy;",
        "\\*",
        "*the old one. Close **that** account*",
        "__old account__",
        "~~old account~~",
        "$old + account$",
        "{{ old | account }}",
        "[the old\naccount](old)",
        "`old\naccount`",
    ],
)
def test_inline_markup_moves_whole(markup):
    paraphraser = Scripted(
        lambda text, move: [re.sub(r".* with (.*) today", r"Use \1 to shut it", text)]
    )
    source, definition = f"Close it with {markup} today.", "\n\n[old]: /old\n"
    assert paraphraser.rewrite(source + definition) == f"Use {markup} to shut it.{definition}"
    [passage] = markdown.find_passages(source + definition)
    assert markup in [passage.text[span.start : span.end] for span in passage.spans]


@pytest.mark.parametrize(
    "lead",
    [
        "`--old`: ",
        "- [The old way](old): ",
        "[`old`][elsewhere]:\n",
        "**The old way** - ",
        "*old* — ",
        "Warning: ",
        "**The old way**<br/>",
    ],
)
def test_a_label_stays_in_front_of_its_sentence(lead):
    assert offering(NEW).rewrite(lead + OLD) == lead + NEW


def test_a_break_within_a_line_parts_two_sentences_unless_it_is_in_markup():
    paraphraser = swapping()
    source = f"Close the old door<BR>{OLD} <br /> Close `a<br>b` today."
    assert paraphraser.rewrite(source) == reworded(source)
    judged = {source for source, _ in paraphraser.judged}
    assert len(judged) == 3
    assert {"Close the old door", OLD} < judged


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009"])
@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("We walk 10~miles each day.", "Daily we cover 10 miles.", "Daily we cover 10~miles."),
        ("We walk 10~km each day.", "Daily we cover 10 km.", "Daily we cover 10~km."),
        ("See~page 10 for the rest.", "For more, see page 10.", "For more, see~page 10."),
        ("We walk~far each day.", "Daily we go far.", "Daily we go far."),
        ("We walk~far, `a`.", "Daily we walk far, Delta.", "Daily we walk~far, `a`."),
        ("We walk\n10~miles.", "On foot, 10 miles is it.", "On foot,\n10~miles is it."),
    ],
)
def test_a_no_break_space_stays_where_its_neighbours_do(space, source, draft, expected):
    assert offering(draft).rewrite(source.replace("~", space)) == expected.replace("~", space)


def test_a_wrapped_sentence_is_reworded_whole_and_keeps_each_prefix_and_end():
    source = "> - It rains. Close the \r\n>   old account\n  today. It\n>   pours.\n"
    paraphraser = swapping()
    expected = "> - It rains. Shut the \r\n>   former profile\n  now. It\n>   pours.\n"
    assert paraphraser.rewrite(source) == expected
    assert paraphraser.judged[0] == (OLD, NEW)


def test_lines_whose_words_stay_are_untouched():
    rest = "\nwhen you have a moment to spare,\nand then go home.\n"
    paraphraser = Scripted(lambda text, move: [text.replace("Close it", "Have the thing shut")])
    assert paraphraser.rewrite(f"Close it{rest}") == f"Have the thing shut{rest}"


def test_a_line_is_not_broken_inside_markup_or_before_a_mark():
    paraphraser = offering("Shut Delta down - and do so now.")
    result = paraphraser.rewrite("Close `a b c d e f`\nfor good by this evening, if you would.")
    assert result == "Shut `a b c d e f`\ndown - and do so now."
    result = paraphraser.rewrite("Close `a b c d e f` for good\nby this evening.")
    assert result == "Shut `a b c d e f` down -\nand do so now."


def test_a_sentence_that_cannot_fill_its_lines_stays():
    source = "Close\nthe\nold\naccount\ntoday."
    assert offering("Shut that profile now.").rewrite(source) == source
    assert offering("Shut that profile now.").rewrite(OLD) == "Shut that profile now."


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("The first step is number 1.", "1. That is the opening step."),
        ("Close the door behind you.", "- Shut that door as you go."),
        ("Close the door behind you.", "# Shut that door as you go."),
        ("Close the door and see [it](a).", "Shut that gate, look![it](a)."),
        ("Close the door and see [it] there.", "Shut that gate and view [it](there)."),
        ("Close the door, which is *old*.", "Shut that gate, which is\\*old*."),
    ],
)
def test_a_paraphrase_that_would_change_the_structure_is_not_used(source, draft):
    def unchecked(text):
        new = NEW if text.text == OLD else draft
        spans = [s.shifted(new.index(source[s.start : s.end]) - s.start) for s in text.spans]
        return Result(text.text, [Paraphrase(new, 1, 1, tuple(spans))], None)

    paraphraser = offering()
    paraphraser.paraphrase_many = lambda texts, **_: map(unchecked, texts)
    assert paraphraser.rewrite(f"{source} {OLD}\n\n{OLD}") == f"{source} {NEW}\n\n{NEW}"


def test_a_paragraph_may_be_longer_than_a_text():
    steps = []
    result = swapping().rewrite(" ".join([OLD] * 200), progress=lambda *step: steps.append(step))
    assert result == " ".join([NEW] * 200)
    assert steps == [(done, 200) for done in range(201)]


def test_a_sentence_that_is_too_long_stays():
    long = "Close the old account and " * 250 + "go."
    assert swapping().rewrite(f"{long} {OLD}") == f"{long} {NEW}"


def test_the_options_reach_the_pipeline():
    wrapped = "Close the old\naccount today."
    assert swapping().rewrite(wrapped) == reworded(wrapped)
    assert swapping().rewrite(wrapped, keep=["old account"]) == wrapped
    assert swapping().rewrite(OLD, min_meaning=1) == OLD


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"a", "must be a string"),
        ("a\0", "not text"),
        (Text(OLD, [Span(0, 5)]), "cannot have spans"),
        ("a\n\n" + ">" * 200, "^The text, line 3: .* deep"),
    ],
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        swapping().rewrite(text)


def test_plain_text_keeps_its_indentation_bullets_and_columns():
    document = f"# PROSE\n\n\tPROSE \r\n  • PROSE\n  a) PROSE\n```\nPROSE\n```\n{OLD}\t{OLD}"
    result = swapping().rewrite(document.replace("PROSE", OLD), markdown=False)
    assert result == document.replace("PROSE", NEW)


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("Close the old account before the\nend of the month.", [2]),
        ("- Close the old account before the\n  end of the month\n- Go home", [2, 1]),
        ("    Close the old account and write to\nAna about it.", [2]),
        ("Dear Ana,\nplease close the old account before the end of May.", [1, 1]),
        ("close the old account before noon\nhow do i open a new one today?", [1, 1]),
        ("Close the old account before noon\nOpen a new one in the afternoon.", [1, 1]),
        ("Buy milk\nand eggs.", [1, 1]),
    ],
)
def test_plain_lines_are_joined_only_where_evidently_wrapped(text, lengths):
    assert [len(passage.lines) for passage in plain_prose.find_passages(text)] == lengths


PIECES = [
    *"close the old door and then go home with her 1. - # > ! * _ ` [ ] ( | = \\ $$ :".split(),
    *["`a b`", "*very old*", "**new**", "[a b](c)", "[ref]", "![a](b)", "<b>", "&amp;", "\\*"],
]
PREFIXES = [("", ""), ("- ", "  "), ("> ", "> "), ("> 1. ", ""), ("## ", ""), ("    ", "    ")]
blocks = st.tuples(
    st.lists(st.sampled_from(PIECES), max_size=6),
    st.sampled_from(PREFIXES),
    st.integers(12, 60),
    st.sampled_from(["\n", "\n\n", "  \n"]),
)


def shape(text):
    """By the stock parser: the blocks, and all that each holds besides words."""
    found = []
    for block in MarkdownIt("commonmark").enable("table").parse(text):
        markup = [t for t in block.children or () if t.type not in ("text", "softbreak")]
        inline = sorted((t.type, " ".join(t.content.split()), str(t.attrs)) for t in markup)
        found.append((block.type, block.map, block.markup, inline))
        if block.type in ("code_block", "fence", "html_block"):
            found.append(block.content)
    return found


@settings(max_examples=120)
@given(st.lists(blocks, min_size=1, max_size=3), st.sampled_from(["\n", "\r\n"]))
def test_the_structure_survives(parts, end):
    text = "Then we go home and close the door.\n\n[ref]: /url\n\n"
    for pieces, (first, rest), width, gap in parts:
        words = f"Now we take {' '.join(pieces)} to the house. Then we close the door."
        text += textwrap.fill(words, width, initial_indent=first, subsequent_indent=rest) + gap
    text = text.replace("\n", end)
    result = rotating().rewrite(text)
    assert result != text
    assert shape(result) == shape(text)
    assert re.findall(r" *\r?\n", result) == re.findall(r" *\r?\n", text)


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs the command in `tmp_path`, and gives its standard output and error."""
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(rewrite)

    def run(*arguments, paraphraser=None):
        monkeypatch.setattr(otherwords, "Paraphraser", lambda *_, **__: paraphraser or swapping())
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert done.exit_code == 0
        return done.stdout_bytes, done.stderr

    return run


PAGE = f"# Café – “menu”\r\n\r\n{OLD} It rains.\r\n\x0c\r\n\r\n{OLD}"


def test_the_text_is_printed_with_its_line_ends_and_a_count(run, tmp_path):
    (tmp_path / "a.md").write_bytes(PAGE.encode())
    assert run("a.md") == (reworded(PAGE).encode(), "Reworded 2 of 3 sentences.\n")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_the_output_is_saved_as_the_input_was(run, tmp_path, mark, encoding):
    (tmp_path / "a.md").write_bytes((mark + PAGE).encode(encoding))
    assert run("a.md", "-o", "b.md")[0] == b""
    assert (tmp_path / "b.md").read_bytes() == (mark + reworded(PAGE)).encode(encoding)


def test_a_paraphrase_that_the_encoding_lacks_is_not_used(run, tmp_path):
    (tmp_path / "a.md").write_text(OLD)
    dashed = offering("Shut the former profile – now.")
    assert "1 of 1" in run("a.md", paraphraser=dashed)[1]
    assert run("a.md", "--encoding", "latin-1", paraphraser=dashed)[0] == OLD.encode()


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_patch_applies_the_diff(run, tmp_path, encoding):
    page = tmp_path / "my page.md"
    page.write_bytes(PAGE.encode(encoding))
    diff, _ = run(page.name, "--diff", "-o", "b.md")
    subprocess.run(["patch", "-p0", "--fuzz=0", "--batch"], input=diff, check=True)
    assert page.read_bytes() == (tmp_path / "b.md").read_bytes() == reworded(PAGE).encode(encoding)
    assert run(page.name, "--diff")[0] == b""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["a.md"], OLD), (["a.md", "--plain"], NEW), (["a.TXT"], NEW), (["a.TXT", "--markdown"], OLD)],
)
def test_only_a_txt_file_is_plain_by_default(run, tmp_path, arguments, expected):
    (tmp_path / arguments[0]).write_text(f"    {OLD}")
    assert run(*arguments)[0].decode() == f"    {expected}"


def test_the_input_is_replaced_only_when_asked(run, tmp_path):
    (tmp_path / "a.md").write_text(OLD)
    unused = swapping()
    for arguments, message in [
        (["a.md", "-o", "./a.md"], "add --overwrite"),
        (["a.md", "-o", "missing/b.md"], "no folder"),
        (["a.md", "--overwrite"], "needs an output"),
        (["b.md"], "Cannot read b.md"),
    ]:
        with pytest.raises(InputError, match=message):
            run(*arguments, paraphraser=unused)
    assert (unused.judged, (tmp_path / "a.md").read_text()) == ([], OLD)
    run("a.md", "-o", "a.md", "--overwrite")
    assert (tmp_path / "a.md").read_text() == NEW


def test_a_file_that_nests_too_deep_is_named(run, tmp_path):
    (tmp_path / "a.md").write_text(">" * 200)
    with pytest.raises(InputError, match=r"^a\.md, line 1: .* deep"):
        run("a.md")


def test_standard_input_is_read(run, tmp_path):
    def piped(content, *arguments):
        (reading, writing), saved = os.pipe(), os.dup(0)
        os.write(writing, content)
        os.close(writing)
        os.dup2(reading, 0)
        try:
            return run("-", *arguments)
        finally:
            os.dup2(saved, 0)
            os.close(saved)
            os.close(reading)

    piped(PAGE.encode("utf-16"), "-o", "b.md")
    assert (tmp_path / "b.md").read_bytes() == reworded(PAGE).encode("utf-16")
    with pytest.raises(InputError, match=r"^standard input, line 1"):
        piped(b"\0\1\2")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_read_once(run, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[OLD], daemon=True).start()
    assert run("pipe")[0] == NEW.encode()
