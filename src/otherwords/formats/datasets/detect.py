"""Telling a training set's format from its name and, where that leaves doubt, its content."""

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
from otherwords.formats.lines import extension, read_lines

_BY_EXTENSION: dict[str, type[Dataset]] = {
    **dict.fromkeys((".yml", ".yaml"), RasaFile),
    **dict.fromkeys((".csv", ".tsv"), Delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), Workbook),
    **dict.fromkeys((".jsonl", ".ndjson"), JsonLines),
    **dict.fromkeys((".conll", ".bio", ".iob"), Conll),
    ".json": JsonDocument,
    ".zip": DialogflowExport,
}
_NAMES_OF_ONE_FORMAT = (
    {".yml", ".yaml"},
    {".xlsx", ".xlsm"},
    {".jsonl", ".ndjson"},
    {".conll", ".bio", ".iob"},
)
_LINES_TO_TELL_BY = 200


def open_dataset(path: Path, reading: Reading) -> Dataset:
    if path.is_dir():
        return (DialogflowExport if is_dialogflow_folder(path) else RasaFolder)(path, reading)
    if not path.is_file():
        raise InputError(f"There is no file or folder {path}. Give the path of a training set.")
    kind = extension(path)
    if kind in _BY_EXTENSION and kind not in (".json", ".tsv"):
        return _BY_EXTENSION[kind](path, reading)
    head = [line for _, line in islice(read_lines(path, reading.encoding), _LINES_TO_TELL_BY)]
    if looks_like_json_lines(head):
        return JsonLines(path, reading)
    if kind == ".json":
        return (AlexaModel if is_alexa_model(path, reading) else JsonDocument)(path, reading)
    if looks_like_conll(head):
        return Conll(path, reading)
    filled = [line for line in head if line.strip()]
    has_columns = reading.text_column or (filled and all("\t" in line.strip() for line in filled))
    return (Delimited if kind == ".tsv" or has_columns else PlainLines)(path, reading)


def check_same_format(source: Path, output: Path) -> None:
    """The output is in the input's format, so its name must not promise another."""
    own, promised = extension(source), extension(output)
    if source.is_dir():
        own = ".zip" if is_dialogflow_folder(source) else ".yml"
    is_alike = any({own, promised} <= names for names in _NAMES_OF_ONE_FORMAT)
    if promised in _BY_EXTENSION and own in _BY_EXTENSION and own != promised and not is_alike:
        raise InputError(f"The output is in the input's format. End the name {output} in {own}.")
