"""The files of an export, in a zip or a folder."""

import shutil
import tempfile
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from otherwords.errors import InputError
from otherwords.files import copy_permissions
from otherwords.formats.archives import MAX_MEMBERS, open_zip
from otherwords.formats.json_text import parse_json
from otherwords.formats.textfile import read_copy

_NAME_IS_UTF8 = 0x800
_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class JsonFile:
    where: str
    text: str
    value: Any
    encoding: str
    has_mark: bool

    @classmethod
    def read(cls, path: Path, where: str, encoding: str | None) -> "JsonFile":
        file, text = read_copy(path, where, encoding)
        return cls(where, text, parse_json(text, where), file.encoding, file.has_mark)

    def saved_alike(self, text: str) -> bytes:
        return ("\ufeff" * self.has_mark + text).encode(self.encoding)


class ExportFiles(ABC):
    names: list[str]  # from the top, with forward slashes

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = encoding

    @abstractmethod
    def read(self, names: list[str]) -> dict[str, JsonFile]: ...

    @abstractmethod
    def copy(self, target: Path, changes: Mapping[str, bytes | None]) -> None:
        """A file that is changed to None is left out."""


class FolderFiles(ExportFiles):
    """A link to a file is read, and its copy is an ordinary file."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        super().__init__(path, encoding)
        self.names = []
        waiting = [path]
        while waiting:
            with _reading(folder := waiting.pop()):
                for child in sorted(folder.iterdir()):
                    self._note(child, waiting)

    def read(self, names: list[str]) -> dict[str, JsonFile]:
        return {n: JsonFile.read(self.path / n, str(self.path / n), self.encoding) for n in names}

    def copy(self, target: Path, changes: Mapping[str, bytes | None]) -> None:
        target.mkdir()
        for name in self.names:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            if name not in changes:
                shutil.copyfile(self.path / name, target / name)
            elif (content := changes[name]) is not None:
                (target / name).write_bytes(content)
            else:
                continue
            copy_permissions(self.path / name, target / name)

    def _note(self, child: Path, folders: list[Path]) -> None:
        if child.is_file():
            child.open("rb").close()  # to fail now, rather than after the work
            self.names.append(child.relative_to(self.path).as_posix())
        elif child.name.startswith("."):
            return
        elif child.is_dir() and not child.is_symlink():
            folders.append(child)
        else:
            raise InputError(
                f"{child} is a link to a folder, a broken link or a special file. "
                "Remove it, or put a copy in its place."
            )
        if len(self.names) > MAX_MEMBERS:
            raise InputError(
                f"{self.path} holds over {MAX_MEMBERS:,} files. Give the export's own folder."
            )


class ZipFiles(ExportFiles):
    def __init__(self, path: Path, encoding: str | None) -> None:
        super().__init__(path, encoding)
        with open_zip(path) as archive:
            self._members = {_name_of(m).replace("\\", "/"): m for m in archive.infolist()}
            self.names = list(self._members)
            for name in self.names:  # to find damage now, rather than after the work
                with self._opened(archive, name) as content:
                    while content.read(_BLOCK_BYTES):
                        pass

    def read(self, names: list[str]) -> dict[str, JsonFile]:
        files = {}
        with open_zip(self.path) as archive, tempfile.TemporaryDirectory() as scratch:
            unpacked = Path(scratch, "member.json")
            for name in names:
                with self._opened(archive, name) as content, unpacked.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
                files[name] = JsonFile.read(unpacked, f"{self.path}/{name}", self.encoding)
        return files

    def copy(self, target: Path, changes: Mapping[str, bytes | None]) -> None:
        with open_zip(self.path) as archive, zipfile.ZipFile(target, "w") as output:
            output.comment = archive.comment
            for name, member in self._members.items():
                content = changes[name] if name in changes else archive.read(member)
                if content is not None:
                    output.writestr(_entry_like(member), content)

    @contextmanager
    def _opened(self, archive: zipfile.ZipFile, name: str) -> Iterator[IO[bytes]]:
        try:
            with _reading(self.path), archive.open(self._members[name]) as content:
                yield content
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
            raise InputError(f"{self.path}/{name} is damaged. Export the agent again.") from None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        name, reason = error.filename or path, error.strerror or error
        raise InputError(f"Cannot read {name}: {reason}. Mend that, or export again.") from None


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    if not member.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _entry_like(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(_name_of(member), member.date_time)
    for field in ("compress_type", "create_system", "external_attr", "comment"):
        setattr(entry, field, getattr(member, field))
    return entry
