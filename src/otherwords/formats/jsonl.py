"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator

from otherwords.errors import InputError
from otherwords.formats.row import Row, field_name


def parse_jsonl(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Row]:
    for number, line in lines:
        if not line.strip():
            continue
        where = f"{name}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large or deeply nested")
            raise InputError(f"{where}: not JSON ({reason}). Put one object a line.") from None
        if not isinstance(record, dict):
            raise InputError(f'{where}: not a JSON object. Write rows like {{"text": "..."}}.')
        yield Row({field_name(key): value for key, value in record.items()}, where)
