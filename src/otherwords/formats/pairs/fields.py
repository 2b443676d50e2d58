"""What a row's fields say: a source and its wordings, or a set of texts."""

from collections.abc import Iterator

from otherwords.errors import InputError
from otherwords.formats.pairs.columns import Columns, columns_among, no_pair_among
from otherwords.formats.pairs.record import Record, Wording
from otherwords.formats.row import Row
from otherwords.text.moves import MOVES

# Quora's longest question has 1,169.
MAX_CHARACTERS = 2000

_LABELS = {
    **dict.fromkeys(("1", "true", "yes", "u"), True),
    **dict.fromkeys(("0", "false", "no", "m", "f"), False),
}


def columns_of(row: Row) -> Columns:
    try:
        return columns_among(tuple(row.fields))
    except InputError as error:
        raise row.error(str(error)) from None


def record_of(row: Row) -> Record:
    columns = columns_of(row)
    if columns.texts:
        return _set_of(row, columns.texts)
    if not (columns.source and columns.is_pair):
        raise no_pair_among(list(row.fields), row.where)
    source = _text(row, columns.source)
    wordings = list(_wordings(row, columns)) if columns.has_more else [_target(row, columns)]
    return Record(source, wordings, row.where)


def verdict_of(label: str) -> bool | None:
    """None for what is no label. A number may be spelt as a spreadsheet has it, such as 1,00."""
    if (verdict := _LABELS.get(label.lower())) is not None:
        return verdict
    try:
        return {1.0: True, 0.0: False}.get(float(label.replace(",", ".")))
    except ValueError:
        return None


def _set_of(row: Row, name: str) -> Record:
    wordings = _listed(row, name)
    if len(wordings) < 2:
        raise row.error(f"{name!r} needs two texts or more. Add one or remove the row.")
    return Record(wordings[0].text, wordings[1:], row.where, is_set=True)


def _wordings(row: Row, columns: Columns) -> Iterator[Wording]:
    moves = [Wording(_text(row, move), move=move) for move in MOVES if row.fields.get(move)]
    listed = _listed(row, "paraphrases")
    yield from moves + listed
    if columns.near_miss and row.fields[columns.near_miss]:
        yield Wording(_text(row, columns.near_miss), usable=False)
    if columns.target or not (moves or listed):
        yield _target(row, columns)


def _target(row: Row, columns: Columns) -> Wording:
    move = row.fields.get("move") or None
    if move and move not in tuple(MOVES):  # a list could not be looked up
        raise row.error(f"the move {move!r} is not one of {', '.join(MOVES)}.")
    return Wording(_text(row, columns.target or "target"), _label(row, columns.label), move)


def _listed(row: Row, name: str) -> list[Wording]:
    texts = row.fields.get(name) or []
    if not isinstance(texts, list):
        raise row.error(f"{name!r} must be a list of texts, in a .jsonl file.")
    return [Wording(_text(Row({name: text}, row.where), name), is_listed=True) for text in texts]


def _text(row: Row, name: str) -> str:
    text = row.text(name).strip()
    if not text:
        raise row.error(f"{name!r} is blank. Fill it in or remove the row.")
    if len(text) > MAX_CHARACTERS:
        raise row.error(f"{name!r} is over {MAX_CHARACTERS:,} characters. Split it into sentences.")
    return text


def _label(row: Row, name: str | None) -> bool:
    written = str(row.fields[name]).strip() if name else "1"
    if (verdict := verdict_of(written)) is None:
        raise row.error(f"the label {written!r} is unknown. Write 1 for a paraphrase, or else 0.")
    return verdict
