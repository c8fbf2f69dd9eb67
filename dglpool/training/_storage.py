"""A model's folder: model.json, and the files that it names.

Those files carry their checksum in their names and model.json is replaced last, so at any moment the folder holds one
whole model: the old or the new.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from dglpool._atomic import PARTIAL_FILES, write_atomically

FORMAT_VERSION = 1
MANIFEST = "model.json"
_SUFFIXES = {"weights": "safetensors", "split": "csv"}


def tensor_bytes(tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    return safetensors.torch.save(
        {name: value.detach().cpu().contiguous() for name, value in tensors.items()}, metadata
    )


def json_bytes(record: Any) -> bytes:
    return json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False).encode()


def write_folder(folder: Path, manifest: dict[str, Any], files: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = {kind: _file_name(kind, content) for kind, content in files.items()}
    for kind, content in files.items():
        write_atomically(folder / names[kind], content)
    write_atomically(folder / MANIFEST, json_bytes({"format_version": FORMAT_VERSION, **manifest, "files": names}))
    for path in folder.iterdir():
        outdated = path.name not in names.values() and any(_is_file_name(kind, path.name) for kind in _SUFFIXES)
        if outdated or path.match(PARTIAL_FILES):
            path.unlink(missing_ok=True)


def read_folder(folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    if not (folder / MANIFEST).is_file():
        raise FileNotFoundError(
            f"{folder} is not a saved model: it has no {MANIFEST}. Give the folder that `dglpool train` wrote, "
            "or finish that run with --resume."
        )
    manifest = read_record(folder / MANIFEST)
    names, files = manifest.get("files"), {}
    for kind in _SUFFIXES:
        name = names.get(kind) if isinstance(names, dict) else None
        if not isinstance(name, str) or not _is_file_name(kind, name) or not (folder / name).is_file():
            raise ValueError(f"{folder} lacks its {kind} file, {name}. Copy the whole folder again.")
        files[kind] = (folder / name).read_bytes()
        # The split is for reading, and a spreadsheet may well have saved it again.
        if kind == "weights" and _file_name(kind, files[kind]) != name:
            raise ValueError(f"{folder / name} is damaged or cut short. Copy the whole folder again.")
    return manifest, files


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is damaged or cut short ({error}). Copy it again.") from None
    check_format(record, path)
    return record


def check_format(record: Any, path: Path) -> None:
    version = record.get("format_version") if isinstance(record, dict) else None
    if not isinstance(version, int):
        raise ValueError(f"{path} was not written by dglpool: it has no format_version.")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{path} has format {version}, but this dglpool reads up to {FORMAT_VERSION}. Upgrade dglpool."
        )


def _file_name(kind: str, content: bytes) -> str:
    return f"{kind}-{hashlib.sha256(content).hexdigest()[:12]}.{_SUFFIXES[kind]}"


def _is_file_name(kind: str, name: str) -> bool:
    return bool(re.fullmatch(rf"{kind}-[0-9a-f]{{12}}\.{_SUFFIXES[kind]}", name))
