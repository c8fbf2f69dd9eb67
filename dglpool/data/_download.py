"""TU datasets by name, downloaded once."""

import http.client
import os
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

from tqdm import tqdm

from dglpool._atomic import replacing
from dglpool.data._limits import MAX_ARCHIVE_BYTES

_TU_URL = "https://www.chrsmrrs.com/graphkerneldatasets"
_TIMEOUT_SECONDS = 30


def fetch_tu(name: str) -> Path:
    folder = Path(
        os.environ.get("DGLPOOL_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dglpool"
    )
    path, url = folder / f"{name}.zip", f"{os.environ.get('DGLPOOL_TU_URL', _TU_URL).rstrip('/')}/{name}.zip"
    if path.exists():
        return path
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            folder.mkdir(parents=True, exist_ok=True)
            with (
                replacing(path) as file,
                tqdm(desc=name, total=response.length, unit="B", unit_scale=True, disable=None) as bar,
            ):
                while chunk := response.read(2**16):
                    bar.update(file.write(chunk))
                    if file.tell() > MAX_ARCHIVE_BYTES:
                        raise OSError(f"it is over the limit of {MAX_ARCHIVE_BYTES // 2**30} GiB")
                if response.length or not zipfile.is_zipfile(file):
                    raise OSError("what came is not a whole zip")
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            raise FileNotFoundError(
                f"{name!r} is neither a file here nor a TU dataset. Check the path, or the name and its letter case."
            ) from None
        raise OSError(
            f"{name!r} is not a file here, and downloading {url} failed: {error}. If you are offline, "
            f"copy that zip to {path}."
        ) from None
    return path
