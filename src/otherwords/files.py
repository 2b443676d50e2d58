"""Writing files so that they appear whole or not at all."""

import filecmp
import os
import shutil
import stat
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
    Those that come out the same are not touched.
    """
    name, path = path.name, path.resolve()  # through a link, to what it names
    with tempfile.TemporaryDirectory(".partial", ".", path.parent) as scratch:
        made = Path(scratch, name or path.name)
        yield made
        _move(made, path)


def copy_permissions(source: Path, copy: Path) -> None:
    """The owner may always write the copy, as putting it in place needs that."""
    copy.chmod(source.stat().st_mode & 0o777 | stat.S_IWUSR)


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


def check_spares_input(source: Path, output: Path, overwrite: bool) -> None:
    if is_same_file(source, output) and not overwrite:
        raise InputError(f"The output is the input, {output}. Pick another, or add --overwrite.")


def is_same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _move(made: Path, path: Path) -> None:
    """A link is never followed: it is replaced like a file."""
    if not (made.is_symlink() or path.is_symlink()):
        if made.is_dir() and path.is_dir():
            for child in sorted(made.iterdir()):
                if not _is_unchanged(child, path / child.name):
                    _move(child, path / child.name)
            return
        if made.is_file():
            with made.open("rb+") as file:
                os.fsync(file.fileno())
            if path.is_file():
                shutil.copymode(path, made)
    made.replace(path)


def _is_unchanged(made: Path, path: Path) -> bool:
    are_files = all(file.is_file() and not file.is_symlink() for file in (made, path))
    return are_files and filecmp.cmp(made, path, shallow=False)
