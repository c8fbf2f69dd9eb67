"""The files of a folder or a zip, read in place."""

import lzma
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from dglpool.data._limits import MAX_ARCHIVE_BYTES

_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
    OverflowError,
)


def list_files(path: Path) -> dict[PurePosixPath, Callable[[], bytes]]:
    """Each text file's path within the folder or zip, with a function that reads it. macOS leftovers are left out."""
    if path.is_dir():
        found = (file for pattern in ("*", "*/*", "*/*/*") for file in path.glob(pattern))
        files: dict[str, Callable[[], bytes]] = {file.relative_to(path).as_posix(): file.read_bytes for file in found}
    else:
        files = {member.filename.replace("\\", "/"): partial(_read_member, path, member) for member in _members(path)}
    paths = {PurePosixPath(name): read for name, read in sorted(files.items())}
    return {
        name: read
        for name, read in paths.items()
        if name.suffix.lower() == ".txt" and not any(part.startswith(("._", "__MACOSX")) for part in name.parts)
    }


def _members(path: Path) -> list[zipfile.ZipInfo]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except _ZIP_ERRORS as error:
        raise ValueError(f"{path} is not a readable zip ({error}). Download or pack it again.") from None
    if (size := sum(member.file_size for member in members)) > MAX_ARCHIVE_BYTES:
        raise ValueError(
            f"{path} unpacks to {size / 2**30:.1f} GiB, over the limit of {MAX_ARCHIVE_BYTES // 2**30} GiB. "
            "If you trust it, unzip it and give the folder."
        )
    return members


def _read_member(path: Path, member: zipfile.ZipInfo) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(member) as file:
            # In pieces, so that a member that is larger than it claims is cut off at its claim.
            return b"".join(iter(partial(file.read, 2**16), b""))
    except _ZIP_ERRORS as error:
        raise ValueError(
            f"{member.filename} in {path} is damaged or encrypted ({error}). Download or pack it again."
        ) from None
