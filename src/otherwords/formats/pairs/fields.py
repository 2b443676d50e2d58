"""What a row's fields say about its source."""

from collections.abc import Iterator

from otherwords.formats.pairs.record import Record, Wording
from otherwords.formats.row import Row
from otherwords.text.moves import MOVES

MAX_CHARACTERS = 1000

_LABELS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "u"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "m", "f"), False),
}


def record_of(row: Row) -> Record:
    return Record(_text(row, "source"), list(_wordings(row)), row.where)


def _wordings(row: Row) -> Iterator[Wording]:
    moves = [move for move in MOVES if row.fields.get(move)]
    yield from (Wording(_text(row, move), move=move) for move in moves)
    listed = row.fields.get("paraphrases") or []
    if not isinstance(listed, list):
        raise row.error("'paraphrases' must be a list of texts, in a .jsonl file.")
    for text in listed:
        yield Wording(_text(Row({"paraphrases": text}, row.where), "paraphrases"), is_listed=True)
    if row.fields.get("near_miss"):
        yield Wording(_text(row, "near_miss"), usable=False)
    single = "draft" if "draft" in row.fields else "target"
    if single in row.fields or not (moves or listed):
        move = row.fields.get("move") or None
        if move not in (None, *MOVES):
            raise row.error(f"the move {move!r} is not one of {', '.join(MOVES)}.")
        yield Wording(_text(row, single), _label(row), move)


def _text(row: Row, name: str) -> str:
    text = row.text(name).strip()
    if not text:
        raise row.error(f"{name!r} is blank. Fill it in or remove the row.")
    if len(text) > MAX_CHARACTERS:
        raise row.error(f"{name!r} is over {MAX_CHARACTERS:,} characters. Split it into sentences.")
    return text


def _label(row: Row) -> bool:
    written = str(row.fields.get("label", 1)).strip()
    if written.lower() not in _LABELS:
        raise row.error(f"the label {written!r} is unknown. Write 1 for a paraphrase, or else 0.")
    return _LABELS[written.lower()]
