"""The Twitter URL corpus: two tweets, a verdict and their URL, between tabs, with no header."""

import re
from collections.abc import Iterator

from otherwords.errors import InputError
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.row import Row
from otherwords.formats.table import Lines

# Tweets are not quoted. "(5,6)" is five votes of six for a paraphrase.
_LINE = re.compile(
    r"(?P<source>[^\t]*)\t(?!\([0-9]+,[0-9]+\)\t)(?P<target>[^\t]*)"
    r'(?P<verdict>\t *(?:"?\((?P<yes>[0-9]{1,2}), *(?P<all>[0-9]{1,2})\)"?|(?P<label>[01])) *)?'
    r"(?P<url>\t *https?://\S*)?\s*"
)
# A spreadsheet puts a tweet that has quote marks in more of them, and doubles its own.
_SAVED_AGAIN = re.compile(r'"([^"]*+(?:""[^"]*+)++)"')


def is_twitter(line: str) -> bool:
    cells = _LINE.fullmatch(line)
    return bool(cells and (cells["verdict"] or cells["url"]))


def twitter_rows(lines: Lines, name: str, skipped: Skipped) -> Iterator[Row]:
    is_labelled = None
    for number, line in lines:
        if not line.strip():
            continue
        where, cells = f"{name}, line {number}", _LINE.fullmatch(line)
        if cells and is_labelled is None:
            is_labelled = bool(cells["verdict"])
        if not cells or is_labelled != bool(cells["verdict"]):
            raise InputError(
                f"{where}: expected two texts, then votes such as (5,6) or a label of 0 or 1 on "
                "every line or on none, then any URL, with tabs between. Mend the line."
            )
        lead = 2 * int(cells["yes"]) - int(cells["all"]) if cells["yes"] else None
        if not (cells["source"].strip() and cells["target"].strip()):
            skipped.add("with an empty text", where)
        elif lead == 0:
            skipped.add("with tied votes", where)
        else:
            label = cells["label"] != "0" if lead is None else lead > 0
            texts = {side: _as_tweeted(cells[side]) for side in ("source", "target")}
            yield Row({**texts, "label": label}, where)


def _as_tweeted(cell: str) -> str:
    quoted = _SAVED_AGAIN.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
