"""Writing files so that they appear whole or not at all."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from otherwords.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` with `content` in one step."""
    with appearing_whole(path) as target:
        target.write_bytes(content)


@contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """Yields a place to make a file or folder, which becomes `path` if the block ends well.

    A folder that is there already has its files replaced one by one, and loses none.
    """
    name, path = path.name, path.resolve()  # through a link, to what it names
    with tempfile.TemporaryDirectory(".partial", ".", path.parent) as scratch:
        made = Path(scratch, name or path.name)
        yield made
        _move(made, path)


def check_can_write(path: Path, as_folder: bool = False) -> None:
    """Fail now, rather than after the work."""
    folder = path.resolve().parent
    if path.exists() and not (path.is_dir() if as_folder else path.is_file()):
        wanted = "folder" if as_folder else "file"
        raise InputError(
            f"{path} is not a {wanted}, and a {wanted} is to be written. Pick another name."
        )
    if not folder.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {folder}. Make it first.")
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: {folder} is read-only. Pick another folder.")


def is_same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _move(made: Path, path: Path) -> None:
    """A link is never followed: it is replaced like a file."""
    if not (made.is_symlink() or path.is_symlink()):
        if made.is_dir() and path.is_dir():
            for child in sorted(made.iterdir()):
                _move(child, path / child.name)
            return
        if made.is_file():
            if path.is_file() and filecmp.cmp(made, path, shallow=False):
                return
            with made.open("rb+") as file:
                os.fsync(file.fileno())
            if path.is_file():
                shutil.copymode(path, made)
    made.replace(path)
