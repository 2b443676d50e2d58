"""Opening a text file, and putting an output in place."""

import pytest

from otherwords import InputError
from otherwords.files import appearing_whole
from otherwords.formats import lines
from otherwords.formats.datasets.detect import open_dataset
from otherwords.formats.datasets.interface import Reading
from otherwords.formats.textfile import TextFile


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "a café\n"),
        ("a.csv", "text,intent\na café,find\n"),
        ("a.json", '[{"text": "a café"}]'),
        ("a.yml", "nlu:\n- intent: find\n  examples: |\n    - a café\n"),
    ],
)
def test_an_encoding_is_guessed_once(tmp_path, monkeypatch, name, content):
    guesses = []
    monkeypatch.setattr(lines, "guessed_encoding", lambda _: guesses.append(1) or "cp1252")
    (tmp_path / name).write_bytes(content.encode("cp1252"))
    [example] = open_dataset(tmp_path / name, Reading()).examples()
    assert (example.utterance.text, len(guesses)) == ("a café", 1)


@pytest.mark.parametrize("encoding", ["latin-99", "hex"])
def test_what_is_no_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "a.txt").write_text("a")
    with pytest.raises(InputError, match=f"'{encoding}' is not an encoding"):
        TextFile(tmp_path / "a.txt", encoding)


def test_a_folder_keeps_the_files_that_come_out_the_same(tmp_path):
    for name in ("same", "other", "spare"):
        (tmp_path / name).write_text("old")
    inode = (tmp_path / "same").stat().st_ino
    with appearing_whole(tmp_path) as target:
        target.mkdir()
        (target / "same").write_text("old")
        (target / "other").write_text("new")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"same": "old", "other": "new", "spare": "old"}
    assert (tmp_path / "same").stat().st_ino == inode
