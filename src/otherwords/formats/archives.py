"""Opening a zip file that someone else made."""

import re
import zipfile
from pathlib import Path

from otherwords.errors import InputError

MAX_MEMBERS = 20_000
MAX_UNPACKED_MB = 500

_ENCRYPTED = 0x1
_USUAL_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def open_zip(path: Path) -> zipfile.ZipFile:
    """The archive, checked by its directory alone. No member reads past its stated size."""
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(
            f"{path.name} is not a zip archive, or is cut short. Save or export it again."
        ) from None
    if fault := _fault(archive.infolist()):
        archive.close()
        raise InputError(f"{path.name} {fault}")
    return archive


def _fault(members: list[zipfile.ZipInfo]) -> str | None:
    if len(members) > MAX_MEMBERS:
        return f"holds {len(members):,} files, and the limit is {MAX_MEMBERS:,}. Split it."
    if sum(member.file_size for member in members) > MAX_UNPACKED_MB * 2**20:
        return f"unpacks to more than the limit of {MAX_UNPACKED_MB} MB. Split it."
    seen: set[str] = set()
    for member in members:
        name = member.filename.replace("\\", "/")
        if member.flag_bits & _ENCRYPTED:
            return "is encrypted. Save it without a password."
        if member.compress_type not in _USUAL_METHODS:
            return f"packs {name!r} by an unusual method. Zip it again with the default, Deflate."
        if re.match(r"/|[A-Za-z]:/", name) or ".." in name.split("/"):
            return f"holds {name!r}, a path that leads outside the archive. Export it again."
        if name in seen:
            return f"holds {name!r} twice. Export it again."
        seen.add(name)
    return None
