"""Files of a generator's outputs: one for each scored row, in the rows' order."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path

from otherwords.errors import InputError
from otherwords.files import write_whole
from otherwords.formats.jsonl import parse_jsonl
from otherwords.formats.lines import display_name, is_compressed, read_lines
from otherwords.formats.pairs import Record
from otherwords.formats.row import Row
from otherwords.formats.rows import read_rows
from otherwords.metrics.copying import is_copy


def read_outputs(path: str | Path, records: Sequence[Record], chosen: Sequence[int]) -> list[str]:
    """The outputs for the `chosen` records, from a file that covers those or all `records`."""
    rows = _rows(path)
    for covered in (range(len(records)), chosen):
        count = len(covered)
        if len(rows) >= count and all(map(_is_blank_line, rows[count:])):
            by_index = dict(zip(covered, rows, strict=False))
            return [_output(by_index[index], records[index]) for index in chosen]
    in_sample = f" ({len(chosen):,} in the sample)" if len(chosen) < len(records) else ""
    raise InputError(
        f"{display_name(path)}: the outputs number {len(rows):,}, and the rows to score "
        f"{len(records):,}{in_sample}. Give one output for each row that has a paraphrase, in "
        "order. --copy --save-outputs FILE lists those rows."
    )


def write_output_file(
    path: Path, sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> None:
    rows = (
        {"source": source, "output": output, "references": own}
        for source, output, own in zip(sources, outputs, references, strict=True)
    )
    content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    write_whole(path, gzip.compress(content, mtime=0) if is_compressed(path) else content)


def _rows(path: str | Path) -> list[Row]:
    rows = list(read_rows(path, ["output"]))
    # JSON Lines under a name such as out.txt would otherwise be scored as if they were prose.
    if rows and str(rows[0].fields.get("output")).startswith('{"'):
        return list(parse_jsonl(read_lines(path), display_name(path)))
    return rows


def _is_blank_line(row: Row) -> bool:
    return list(row.fields) == ["output"] and not row.text("output").strip()


def _output(row: Row, record: Record) -> str:
    if "source" in row.fields and not is_copy(record.source, row.text("source")):
        raise row.error(
            f"its source is not that of {record.where}. Put the outputs in the order of the data."
        )
    if "output" in row.fields or "paraphrases" not in row.fields:
        is_text_row = "text" in row.fields and "output" not in row.fields
        return row.text("text" if is_text_row else "output").strip()
    match row.fields["paraphrases"]:
        case []:
            return record.source
        case [dict(first), *_]:
            return Row(first, row.where).text("text")
    raise row.error('write \'paraphrases\' as [{"text": "..."}], as `paraphrase --json` does.')
