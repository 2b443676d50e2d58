"""Giving a paraphrase its sentence's line ends and no-break spaces."""

from difflib import SequenceMatcher

import regex

from otherwords.pipeline.results import Paraphrase
from otherwords.text.spans import Text

# A line end follows its words this many characters at most, so that lines keep their length.
_MAX_DRIFT = 12
# Not before what could be read as a mark, nor after a backslash, which would make a hard break.
_SPACE = regex.compile(r"(?<=[^\s\\]) (?=\S)(?![-+*•–—=#>|:]+(?!\S)|[#>|]|\d+[.)](?!\S))")
_WORD = regex.compile(r"\S+")
_BETWEEN_NEIGHBOURS = regex.compile(r"(?<=(\w+|\S))\p{Zs}(?=(\w+|\S))")


def rewrap(source: Text, paraphrase: Paraphrase) -> str | None:
    """The paraphrase with a "\\n" for each one in `source`, or None if it has too few spaces."""
    text = _with_special_spaces(source.text, paraphrase)
    new = list(text)
    if "\n" in new or "\r" in new:
        return None
    moved = list(zip(source.spans, paraphrase.spans, strict=True))
    spaces = {
        space.start()
        for space in _SPACE.finditer(text)
        if not any(span.start <= space.start() < span.end for span in paraphrase.spans)
    }
    ends = [index for index, character in enumerate(source.text) if character == "\n"]
    same = _same_spaces(source.text, text) if ends else {}
    for end in ends:
        inside = [now.start + end - was.start for was, now in moved if was.start <= end < was.end]
        if inside:  # a span comes back exactly, with its own line end
            new[inside[0]] = "\n"
            continue
        if not spaces:
            return None
        wanted = end * len(new) // len(source.text)
        if end in same and min(abs(same[end] - wanted), abs(same[end] - end)) <= _MAX_DRIFT:
            wanted = same[end]
        _, nearest = min((abs(space - wanted), space) for space in spaces)
        spaces.remove(nearest)
        new[nearest] = "\n"
    return "".join(new)


def _with_special_spaces(source: str, paraphrase: Paraphrase) -> str:
    """A no-break or thin space, as in "10 km", comes back wherever its neighbours still meet."""

    def neighbours(space: regex.Match[str]) -> tuple[str, str]:
        return space[1].lower(), space[2].lower()

    special = {neighbours(s): s[0] for s in _BETWEEN_NEIGHBOURS.finditer(source) if s[0] != " "}

    def restored(space: regex.Match[str]) -> str:
        is_exact = any(span.start <= space.start() < span.end for span in paraphrase.spans)
        return space[0] if is_exact else special.get(neighbours(space), space[0])

    return _BETWEEN_NEIGHBOURS.sub(restored, paraphrase.text)


def _same_spaces(old: str, new: str) -> dict[int, int]:
    """Where the spaces beside unchanged words have gone."""
    before, after = list(_WORD.finditer(old)), list(_WORD.finditer(new))
    matcher = SequenceMatcher(None, [w[0] for w in before], [w[0] for w in after], autojunk=False)
    same = {}
    # Where two runs of words meet, the longer has the last say.
    for first, second, size in sorted(matcher.get_matching_blocks(), key=lambda run: run.size):
        for was, now in zip(before[first : first + size], after[second:], strict=False):
            same[was.start() - 1], same[was.end()] = now.start() - 1, now.end()
    return same
