"""Telling which column or field holds the text, and which the intent."""

import re
from collections.abc import Sequence

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Reading

# Each tuple is a rank. A name of the first wins: beside `intent`, `category` is something else.
_TEXT_NAMES = (
    ("text", "utterance", "sentence", "query", "question", "example", "phrase", "trainingphrase"),
    ("utt", "message", "usermessage", "usersays", "input", "userinput", "sample", "prompt"),
)
_LABEL_NAMES = (
    ("intent", "intentname"),
    ("label",),
    ("labeltext", "labelname", "intentlabel", "category", "class", "classname"),
    ("tag", "topic", "target"),
)
_MAX_NAMES_SHOWN = 20


def column_key(name: str) -> str:
    """A name without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def names_a_text(name: str, reading: Reading) -> bool:
    """Whether a row with this cell can be the header."""
    if reading.text_column is not None:
        return column_key(name) == column_key(reading.text_column)
    return any(_is_among(name, rank) for rank in _TEXT_NAMES)


def names_a_label(name: str) -> bool:
    return any(_is_among(name, rank) for rank in _LABEL_NAMES)


def choose_columns(names: Sequence[str], reading: Reading, where: str) -> tuple[str, str | None]:
    """The names, as written, of the text and of the label. A set may have no labels."""
    text = _given(names, reading.text_column, "--text-column", where)
    label = _given(names, reading.label_column, "--label-column", where)
    if text is None:
        text = _usual([name for name in names if name != label], _TEXT_NAMES, "text", where, names)
    if text is None:
        raise InputError(
            f"{where}: cannot tell which of {listed(names)} holds the text. "
            "Name it with --text-column."
        )
    if label is None:
        label = _usual([n for n in names if n != text], _LABEL_NAMES, "label", where, names)
    if text == label:
        raise InputError(
            f"{where}: --text-column and --label-column both name {text!r}. "
            f"Choose two of {listed(names)}."
        )
    return text, label


def listed(names: Sequence[str]) -> str:
    filled = [repr(name[:40]) for name in names if name.strip()]
    rest = len(filled) - _MAX_NAMES_SHOWN
    return ", ".join(filled[:_MAX_NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def _is_among(name: str, usual: Sequence[str]) -> bool:
    key = column_key(name)
    return key in usual or key.removesuffix("s") in usual


def _given(names: Sequence[str], wanted: str | None, option: str, where: str) -> str | None:
    if wanted is None:
        return None
    found = [name for name in names if name == wanted] or [
        name for name in names if column_key(name) == column_key(wanted)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{where}: {option} fits {listed(found)} alike. Rename one of them.")
    raise InputError(f"{where}: there is no {wanted!r}. Give {option} one of {listed(names)}.")


def _usual(
    free: Sequence[str], ranks: Sequence[Sequence[str]], role: str, where: str, names: Sequence[str]
) -> str | None:
    for rank in ranks:
        found = [name for name in free if _is_among(name, rank)]
        # Beside `label`, a plural such as `labels` or `tags` tends to be about the words.
        found = [name for name in found if column_key(name) in rank] or found
        if len(found) > 1:
            raise InputError(
                f"{where}: each of {listed(found)} could hold the {role}. "
                f"Give --{role}-column one of {listed(names)}."
            )
        if found:
            return found[0]
    return None
