"""Finding the prose of a Markdown text: its paragraphs, in lists and quotes too."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from otherwords.errors import InputError
from otherwords.formats.markdown_inline import LINE_BREAK, find_asides, find_breaks, find_markup
from otherwords.formats.prose import Passage, Place, around, blanked, find_lines, joined
from otherwords.text.spans import Span

# A quote is one level, and a list two. Past its limit, markdown-it skips text without a word.
MAX_NESTING = 100

_PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable("inline")

_FRONT_MATTER = regex.compile(
    r"\A\s*(?:---[ \t]*(?=[\r\n]).*?[\r\n](?:---|\.\.\.)|\+\+\+[ \t]*(?=[\r\n]).*?[\r\n]\+\+\+)"
    r"[ \t]*(?![^\r\n])",
    regex.DOTALL,
)
_AT_START = r"(?<=(?:\A|[\r\n])[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)"
_AT_END = r"(?=[ \t]*[\r\n])"
# Mathematics, templates and MDX that take several lines, perhaps with blank ones among them.
_FOREIGN_BLOCK = regex.compile(
    r"(?:(`++)[^\r\n]{1,1000}?\1|\$\$[^\r\n]{1,1000}?\$\$)(*SKIP)(*FAIL)"
    rf"|(?:\$\$(?:{_AT_END}|(?<={_AT_START}..))).{{0,20000}}?\$\$"
    rf"|\\\[{_AT_END}.{{0,20000}}?\\\]"
    r"|\\begin\{(?P<math>[\w*]+)\}.{0,20000}?\\end\{(?P=math)\}"
    r"|\{%-? *(?P<liquid>highlight|raw|comment|capture)\b.{0,20000}?\{%-? *end(?P=liquid)\b"
    r"|\{\{[<%] *(?P<hugo>highlight|code|mermaid|math)\b.{0,20000}?\{\{[<%] */(?P=hugo)\b"
    rf"|(?=[{{<]){_AT_START}(?:\{{%.{{0,2000}}?%\}}|\{{\{{[<%].{{0,2000}}?\}}\}}"
    rf"|\{{/\*.{{0,20000}}?\*/\}}|<[A-Z][\w.]*+\s[^<]{{0,2000}}?>(?=[ \t]*(?:[\r\n]|\Z)))",
    regex.DOTALL,
)
_DIRECTIVE = regex.compile(
    r"!!!|\?\?\?|:::|===|///|--8<--|\[![\w-]+\](?![(\[])|:[\w-]+:(?:\s+\S+)?$"  # admonitions
    r"|\{[%:]|\{\{[<%#/]|<%|\{[^{}]*\}$|\{\{[^{}]*\}\}$|</?[A-Za-z][\w.-]*(?:\s[^<>]*)?/?>$"
    r"|\$\$|\||#{1,6}\s|\*?\[[^\]^][^\]]*\]:"  # mathematics, rows, headings and definitions
)
# From such a line to the end of its paragraph, all is code.
_CODE = regex.compile(
    r"""```[^`]*$|~~~|import\s+(?:["'{*]|.*\sfrom\s+["'])"""
    r"|export\s+(?:const|let|var|default|function|class|async|\{|\*)"
)
# Tasks, footnotes, definitions, and the lists that CommonMark misses inside an admonition.
_MARKS = regex.compile(r"(?:(?:\[[ xX]\]|\[\^[^\s\]]+\]:|[-*+:>]|\d{1,2}[.)])(?:\s+|$))*+")
_BREAK = regex.compile(rf"(?r)\s*(?:(?<=(?<!\\)(?:\\\\)*)\\|{LINE_BREAK.pattern})$")


def find_passages(text: str) -> list[Passage]:
    return _read(text)[1]


def structure(text: str) -> object:
    """Equal for two texts that differ only in the wording of their prose."""
    tokens, passages = _read(text)
    return (
        [(token.type, token.markup, token.map) for token in tokens],
        around(text, (line for passage in passages for line in passage.lines)),
        [sorted((s.label, p.text[s.start : s.end]) for s in p.spans) for p in passages],
    )


def _read(text: str) -> tuple[list[Token], list[Passage]]:
    if front_matter := _FRONT_MATTER.match(text):
        text = blanked(text, [front_matter.span()])
    definitions: EnvType = {}
    tokens, lines = _PARSER.parse(text, definitions), find_lines(text)
    for token in tokens:
        if token.map and token.nesting > 0 and token.level >= MAX_NESTING - 1:
            raise InputError(
                f"line {token.map[0] + 1}: lists or quotes over {MAX_NESTING // 2 - 1} deep. "
                "Flatten them, or read the text as plain."
            )
    foreign = _foreign_lines(text, tokens, lines)
    passages: list[Passage] = []
    for opening, inline in pairwise(tokens):
        if opening.type == "paragraph_open" and inline.map:
            own = lines[slice(*inline.map)]
            contents = _contents(text, own, inline.content.split("\n"))
            passages += _passages(text, contents, _runs(text, own, contents, foreign), definitions)
    return tokens, passages


def _foreign_lines(text: str, tokens: Sequence[Token], lines: Sequence[Place]) -> set[Place]:
    code = (t.map for t in tokens if t.map and t.type in ("fence", "code_block"))
    outside_code = blanked(text, ((lines[first][0], lines[last - 1][1]) for first, last in code))
    starts = [start for start, _ in lines]
    found: set[Place] = set()
    for block in _FOREIGN_BLOCK.finditer(outside_code):
        first, last = (bisect_right(starts, edge) for edge in block.span())
        found.update(lines[first - 1 : last])
    return found


def _contents(text: str, lines: Sequence[Place], parsed: Sequence[str]) -> list[Place]:
    """A paragraph's lines without their marks. What the parser kept is the end of each line."""
    if len(parsed) != len(lines):  # some versions trim a line that has only exotic spaces
        return []
    ends = (start + len(text[start:end].rstrip()) for start, end in lines)
    return [(end - len(kept.strip()), end) for end, kept in zip(ends, parsed, strict=True)]


def _runs(
    text: str, lines: Sequence[Place], contents: Sequence[Place], foreign: set[Place]
) -> Iterator[dict[int, Place]]:
    """The prose of each line, by its index, in runs that no mark or hard break interrupts."""
    run: dict[int, Place] = {}
    for index, (start, end) in enumerate(contents):
        content = text[start:end]
        if _CODE.match(content):
            break
        marks, hard_break = _MARKS.match(content), _BREAK.search(content)
        first = start + (marks.end() if marks else 0)
        last = start + hard_break.start() if hard_break else end
        is_prose = first < last and not (lines[index] in foreign or _DIRECTIVE.match(content))
        if first > start or not is_prose:
            yield run
            run = {}
        if is_prose:
            run[index] = (first, last)
        if hard_break or text.endswith("  ", end, lines[index][1]):
            yield run
            run = {}
    yield run


def _passages(
    text: str, contents: Sequence[Place], runs: Iterator[dict[int, Place]], definitions: EnvType
) -> Iterator[Passage]:
    # Markup is sought in the whole paragraph, as it may reach across a hard break.
    markup = find_markup(joined(text, contents), definitions)
    offsets = [0, *accumulate(end - start + 1 for start, end in contents)]
    for run in filter(None, runs):
        index, lines = min(run), list(run.values())
        prose = joined(text, lines)
        start = offsets[index] + lines[0][0] - contents[index][0]
        spans = [
            Span(max(span.start - start, 0), min(span.end - start, len(prose)), span.label)
            for span in markup
            if start < span.end and span.start < start + len(prose)
        ]
        yield Passage(lines, prose, spans, find_asides(prose, spans), find_breaks(prose))
