"""Finding the markup inside a Markdown paragraph."""

from collections.abc import Sequence

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.utils import EnvType

from otherwords.formats.prose import Place
from otherwords.text.spans import Span

_POSITION = "position"
_PROSE_TOKENS = ("text", "softbreak", "hardbreak")

# What CommonMark takes for text, but a site builder may not. Each is sought on its own.
_EXTENSIONS = [
    regex.compile(pattern, regex.DOTALL)
    for pattern in (
        # Footnote marks, wiki links, and links that are defined in another file.
        r"[!^]?(?:\[(?:[^\[\]]|\[[^\[\]]*\]){0,1000}+\])++(?:\([^()]{0,1000}\))?",
        r"\$\$.{1,1000}?\$\$|\$(?=[^\s$])[^$]{1,1000}(?<=\S)\$(?!\d)|\\\(.{1,1000}?\\\)",
        r"\{\{.{0,1000}?\}\}+|\{%.{0,1000}?%\}|<%.{0,1000}?%>|\{[^{}]{0,1000}\}",
        r"<([A-Za-z][\w.-]*+)[^<>]{0,1000}>.{0,1000}?</\1>",  # a pair of tags stays a pair
        r"==(?=\w)[^=]{1,1000}(?<=\S)==",
    )
]
LINE_BREAK = regex.compile(r"(?i:<br ?/?>)")
# As in "**Note:** Save first." and "Note: Save first."
_LABEL = regex.compile(r"(?:(\*\*|__)[^*_]{1,100}(?:[.:!?]\1|\1[.:])|\w[\w-]*:)(?=\s)")
# Markup that opens a passage is a label too before this, as in "`--fast`: Skip the checks."
_AFTER_A_TERM = regex.compile(r"(?::| [-–—])(?=\s)")
_AFTER_A_STOP = regex.compile(
    r"""(?<=[.!?:]["'”’)]?)(?: ?(?:\[\^[^\s\]]+\]|<!--[^>]*-->|\{[:.#][^{}]*\}))+"""
)


def _note_position(state: StateInline, silent: bool) -> bool:
    """markdown-it gives inline tokens no position, so this leaves one before each of its steps."""
    if not silent:
        state.push(_POSITION, "", 0).meta["at"] = state.pos
    return False


_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_PARSER.inline.ruler.before("text", _POSITION, _note_position)


def find_markup(text: str, definitions: EnvType) -> list[Span]:
    """Code, links, emphasis and the like, each whole and labelled with its kind. May overlap."""
    spans = []
    depth, start, kind = 0, 0, ""
    for token in _PARSER.inline.parse(text, _PARSER, definitions, []):
        if token.type == _POSITION and depth == 0:
            if kind:
                spans.append(Span(start, token.meta["at"], kind))
            start, kind = token.meta["at"], ""
        elif token.type not in (_POSITION, *_PROSE_TOKENS):
            kind = kind or token.type
            depth += token.nesting
    if kind:
        spans.append(Span(start, len(text), kind))
    return spans + [Span(*m.span(), "extension") for p in _EXTENSIONS for m in p.finditer(text)]


def find_asides(text: str, markup: Sequence[Span]) -> list[Place]:
    """A label that opens the text, and the notes that follow its sentences."""
    term_end = max((span.end for span in markup if span.start == 0), default=0)
    label = (term_end and _AFTER_A_TERM.match(text, term_end)) or _LABEL.match(text)
    labels = [(0, label.end())] if label else []
    notes = _AFTER_A_STOP.finditer(text, label.end() if label else 0)
    return labels + [note.span() for note in notes]


def find_breaks(text: str) -> list[Place]:
    return [match.span() for match in LINE_BREAK.finditer(text)]
