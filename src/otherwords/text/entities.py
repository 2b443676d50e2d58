"""Finding the stretches of a text that a paraphrase must give back exactly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from otherwords.text import lexicon
from otherwords.text.distance import WORD
from otherwords.text.spans import Span

# literal: code, markup, addresses and symbols. asked: a `keep` string or a caller's span.
Kind = Literal["literal", "quote", "number", "name", "asked"]


@dataclass(frozen=True)
class Entity:
    start: int
    end: int
    kind: Kind


EMOJI = (
    r"(?:[#*0-9]\ufe0f?\u20e3|[\p{Extended_Pictographic}\p{Regional_Indicator}]"
    r"[\p{Emoji_Modifier}\ufe0f\u200d\U000e0020-\U000e007f]*)+"
)
EMOTICON = r"(?<!\S)(?:[:;=]-?[()DPp/]+|<3|\^_?\^)(?!\S)"
_ADDRESS_END = r"""(?:\([^\s()]*\)|[^\s.,;:!?'"”’()\]>])"""
_LITERALS = [
    r"(`+)[^`\n]+\1",
    r"<([A-Za-z][\w-]*)(?:\s[^<>\n]*)?>[^\n]{0,200}?</\2>",
    r"</?[A-Za-z!|][^<>\n]{0,200}>",
    r"!?\[[^\[\]\n]*\](?:\([^()\n]*\))?",
    r"(?<![\w*])(\*{1,3}|~~|__?)(?=\w)[^\n*]{1,200}?(?<=\S)\3(?![\w*])",
    rf"(?i:\b[a-z][a-z0-9+]{{1,15}}://|\bwww\.|\bmailto:)[^\s<>]*{_ADDRESS_END}",
    r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*",
    r"[$#%]?\{\{[^\n]{0,200}?\}\}+|[$#%]?\{[^{}\n]*\}",
    r"%[A-Za-z_]+%|(?<!\d)%(?:\(\w+\)|\d+\$)?[-+#0]?\d*(?:\.\d+)?l{0,2}[sdifrxgeu@](?!\w)",
    r"(?<!\w)(?:[@#]\w[\w-]*|\$[A-Za-z_]\w*|:\w+:?|&#?\w+;|--?[A-Za-z][\w=-]*|\.[A-Za-z]\w+)",
    rf"(?<![\w/.~])(?:[A-Za-z]:\\|~?/|\.\.?/)[\w.][^\s]*{_ADDRESS_END}",
    # File names, hosts and dotted code; the ending must be lower-case, or it is a lost space.
    rf"(?<![\w./-])[\w/-]{{2,}}+(?:\.[a-z][a-z0-9_]*)+(?:\(\)|/\S*{_ADDRESS_END})?",
    r"\b(?!(?:e\.g|i\.e|[ap]\.m|u\.[sk])\b)\w\.[a-z][a-z0-9]*\b(?!\.\w)|\b\p{L}+(?:\+\w+)+",
    # Telephone and card numbers, whose groups must stay in order.
    r"(?<![\w.,])(?:\+\d{1,3} ?)?(?:\(\d+\) ?\d+|\d{3,}(?= \d{3})|(?<=\+\d+ ?)\d+)(?:[ -]\d+)+\b",
    r"\b\w+(?:\(\)|(?:::\w+)+|=[\w.-]*\w)|\b\w*_\w*\b|\b[A-Za-z](?:\+\+|#)",
    EMOJI,
    EMOTICON,
    r"(?:(?=\p{L})\P{Latin}\p{M}*)+",
]
_QUOTE = (
    r"""(?<!\d)"[^"\n]+"|“[^“”\n]+”|„[^“”\n]+[“”]|«[^«»\n]+»"""
    r"""|(?<![\w'’])['‘](?=\S)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}(?<=\S)['’](?!\w)"""
)
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = rf"\b(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?\b(?![:.]\d)"
# Any token with a digit, with its sign, currency and unit mark. "3-day" leaves "day" free.
NUMBER = regex.compile(
    r"(?<!\w)(?:(?<![\w-])[-+−±~.])?\p{Sc}?(?:\p{L}+[-/]){0,6}\w*\p{N}\w*"
    r"(?:[.,:/–+×-]\w*\p{N}\w*|/\w+|-(?:\p{Lu}\w*|\w\b))*(?:[%‰+\p{Sc}]|°[CF]?)?"
)
# "one" is left out: it is mostly a pronoun.
NUMBER_WORD = regex.compile(
    r"(?i)\b(?:(?:zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"(?:[ -]one)?|(?:m|b|tr)illion)\b(?:[ -](?=\w))?)+(?<=\w)"
)
# All that a generator is trusted to write; anything else travels inside an entity.
WRITABLE = r"A-Za-z0-9 .,;:!?'\"()/&%$£€+=*#@–—’‘“”…\-"
_PATTERNS: list[tuple[regex.Pattern[str], Kind]] = [
    (regex.compile("|".join(_LITERALS)), "literal"),
    (regex.compile(_QUOTE), "quote"),
    (regex.compile(_DATE), "number"),
    (NUMBER, "number"),
    (NUMBER_WORD, "number"),
    (regex.compile(rf"[^{WRITABLE}\p{{L}}\p{{M}}\s]+"), "literal"),
]

_NAME_WORD = regex.compile(
    r"(?:\p{Lu}\.){2,}|(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Rd|Ave|Jr|Sr|Inc|Ltd)\.(?= \w)"
    rf"|\p{{Lu}}+&\p{{Lu}}+|{WORD.pattern}"
)
_CLAUSE_START = regex.compile(r"(?r)(?:^|[.!?:\n])[^\w]*$")
_VERB_FOLLOWS = regex.compile(r"['’]s\b| (?:\p{Ll}{3,}(?:ed|s)|is|was|has|had|will|said|and)\b")
_NAME_LINK = regex.compile(r"[ -]| (?:&|of|of the|de|van|von|da|del|bin) ")


def find_entities(text: str, keep: Sequence[str] = (), spans: Sequence[Span] = ()) -> list[Entity]:
    """Every protected stretch, in order. Stretches that overlap are joined into one."""
    found = [
        Entity(*match.span(), kind)
        for pattern, kind in _PATTERNS
        for match in pattern.finditer(text)
    ]
    found += _names(text)
    asked = [(span.start, span.end) for span in spans]
    asked += [place for string in keep for place in _occurrences(text, string)]
    found += [Entity(*place, "asked") for place in asked]
    return _joined(_to_whole_words(text, entity) for entity in found)


def free_words(text: str, entities: Sequence[Entity]) -> list[str]:
    """The words outside every entity: those that a paraphrase may change."""
    starts = [0] + [entity.end for entity in entities]
    ends = [entity.start for entity in entities] + [len(text)]
    return [
        match.group()
        for start, end in zip(starts, ends, strict=True)
        for match in WORD.finditer(text, start, end)
        if not (match.start() == start + 1 and text[start] in "'’")  # a name's possessive
    ]


def _names(text: str) -> Iterator[Entity]:
    run: Entity | None = None
    for match in _NAME_WORD.finditer(text):
        word = lexicon.without_clitic(match.group())
        start, end = match.start(), match.start() + len(word)
        if not _is_name(text, word, start, end):
            continue
        if run and _NAME_LINK.fullmatch(text, run.end, start):
            start = run.start
        elif run:
            yield run
        run = Entity(start, end, "name")
    if run:
        yield run


def _is_name(text: str, word: str, start: int, end: int) -> bool:
    if word in ("I", "OK") or any(character.isdigit() for character in word):
        return False
    if not word.replace("’", "'").isascii() or word[1:] != word[1:].lower() or "." in word:
        return True
    if word.islower():
        return not lexicon.is_common(word) and lexicon.is_listed_name(word)
    if not _CLAUSE_START.search(text[max(start - 8, 0) : start]) or not lexicon.is_common(word):
        return True
    # A common word that opens a sentence: "Bill called" and "Mark Ellis", but not "Bill me".
    if word.lower() in lexicon.FUNCTION_WORDS or not lexicon.is_listed_name(word):
        return False
    return bool(_VERB_FOLLOWS.match(text, end) or regex.match(r" \p{Lu}\p{Ll}", text, pos=end))


def _occurrences(text: str, string: str) -> list[tuple[int, int]]:
    """Where `string` stands as whole words or, failing that, inside words."""
    escaped = regex.escape(string)
    for pattern in (rf"(?<!\w){escaped}(?!\w)", escaped):
        if places := [match.span() for match in regex.finditer(pattern, text, regex.IGNORECASE)]:
            return places
    return []


def _to_whole_words(text: str, entity: Entity) -> Entity:
    start, end = entity.start, entity.end
    while start > 0 and text[start - 1].isalnum():
        start -= 1
    while end < len(text) and text[end].isalnum():
        end += 1
    return Entity(start, end, entity.kind)


def _joined(entities: Iterable[Entity]) -> list[Entity]:
    joined: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        if not joined or entity.start > joined[-1].end:
            joined.append(entity)
        elif entity.end > joined[-1].end:
            joined[-1] = Entity(joined[-1].start, entity.end, "asked")
    return joined
