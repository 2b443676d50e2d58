"""Telling a training set's format from its name and, where that leaves doubt, its content."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.alexa import AlexaModel, is_alexa_model
from otherwords.formats.datasets.conll import Conll, looks_like_conll
from otherwords.formats.datasets.delimited import Delimited
from otherwords.formats.datasets.dialogflow import DialogflowExport, is_dialogflow_folder
from otherwords.formats.datasets.interface import Dataset, Reading
from otherwords.formats.datasets.json_document import JsonDocument
from otherwords.formats.datasets.json_lines import JsonLines, looks_like_json_lines
from otherwords.formats.datasets.plain import PlainLines
from otherwords.formats.datasets.rasa import RasaFile
from otherwords.formats.datasets.rasa_folder import RasaFolder
from otherwords.formats.datasets.workbook import Workbook
from otherwords.formats.lines import extension, is_compressed
from otherwords.formats.textfile import TextFile

_BY_EXTENSION: dict[str, type[Dataset]] = {
    **dict.fromkeys((".yml", ".yaml"), RasaFile),
    **dict.fromkeys((".csv", ".tsv"), Delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), Workbook),
    **dict.fromkeys((".jsonl", ".ndjson"), JsonLines),
    **dict.fromkeys((".conll", ".bio", ".iob"), Conll),
    ".json": JsonDocument,
    ".zip": DialogflowExport,
}
_ARCHIVES = (Workbook, DialogflowExport)
# Names that one reader takes, but whose files differ.
_UNLIKE_NAMES = ({".csv", ".tsv"}, {".xlsx", ".xls"}, {".xlsm", ".xls"})
_OPENS_A_LIST_OF_ROWS = re.compile(r"\s*\[\s*(\{|$)")
_LINES_TO_TELL_BY = 200


def open_dataset(path: Path, reading: Reading) -> Dataset:
    if path.is_dir():
        return (DialogflowExport if is_dialogflow_folder(path) else RasaFolder)(path, reading)
    if not path.is_file():
        raise InputError(f"There is no file or folder {path}. Give the path of a training set.")
    kind = extension(path)
    named = _BY_EXTENSION.get(kind)
    if named and named in _ARCHIVES:
        return named(path, reading)
    file = TextFile(path, reading.encoding)
    reading = replace(reading, encoding=file.encoding)  # finding it may take a whole reading
    head = [line for _, line in islice(file.lines(), _LINES_TO_TELL_BY)]
    filled = [line for line in head if line.strip()]
    first = filled[0] if filled else ""
    if first.startswith("```"):
        raise InputError(
            f"{path}, line {head.index(first) + 1}: this is a Markdown code fence. "
            "Delete this line and the one that closes it."
        )
    if named is JsonLines and _OPENS_A_LIST_OF_ROWS.match(first):
        return JsonDocument(path, reading)
    if named and kind not in (".json", ".tsv"):
        return named(path, reading)
    if looks_like_json_lines(head):
        return JsonLines(path, reading)
    if kind == ".json":
        return (AlexaModel if is_alexa_model(path, reading) else JsonDocument)(path, reading)
    if looks_like_conll(head):
        return Conll(path, reading)
    has_columns = reading.text_column or (filled and all("\t" in line.strip() for line in filled))
    return (Delimited if kind == ".tsv" or has_columns else PlainLines)(path, reading)


def check_same_format(dataset: Dataset, output: Path) -> None:
    """The output is in the input's format, so its name must not promise another."""
    own, promised = extension(dataset.path), extension(output)
    is_folder = isinstance(dataset, RasaFolder)
    if is_compressed(output) and (is_folder or isinstance(dataset, _ARCHIVES)):
        raise InputError(f"This output cannot be gzipped. Take .gz off the name {output}.")
    own, kind = (".yml", RasaFile) if is_folder else (own, type(dataset))
    is_alike = _BY_EXTENSION.get(promised, kind) is kind and {own, promised} not in _UNLIKE_NAMES
    if own != promised and not is_alike:
        raise InputError(
            f"The output is in the input's format. End the name {output} in {own or '.txt'}."
        )
