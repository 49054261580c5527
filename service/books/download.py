"""Downloads goodbooks-10k."""

import http.client
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from lockedroom.errors import InvalidError, UnavailableError, quoted
from lockedroom.unpacking import check_unpacked_size
from service.books.goodbooks import read_goodbooks
from service.books.load_input import LoadInput
from service.progress import Progress

_SILENCE_SECONDS = 30


def download_goodbooks(url: str, max_bytes: int, progress: Progress, scratch: Path | None = None) -> LoadInput:
    """Download the archive and read it. It lies in `scratch` meanwhile, or else among the temporary files."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        archive = Path(folder) / "goodbooks-10k.zip"
        _download(url, archive, max_bytes, progress)
        return read_goodbooks(archive, max_bytes, progress)


def _download(url: str, target: Path, max_bytes: int, progress: Progress) -> None:
    """Download one file whole, or raise an error that says what went wrong."""
    if not url.startswith(("http://", "https://")):
        raise InvalidError(f"{quoted(url)} is not an http or https address.")
    progress("Connecting", 0, None)
    try:
        with urllib.request.urlopen(url, timeout=_SILENCE_SECONDS) as response, target.open("wb") as file:
            total = response.length
            check_unpacked_size(total or 0, max_bytes)
            while chunk := response.read1(1 << 18):
                file.write(chunk)
                check_unpacked_size(file.tell(), max_bytes)
                progress("Downloading", file.tell(), total)
            if total is not None and file.tell() < total:
                raise ConnectionError(f"it broke off after {file.tell():,} of {total:,} bytes")
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.reason if type(error) is urllib.error.URLError else error  # without urllib's angle brackets
        raise UnavailableError(
            f"The download of {url} failed ({cause}), and nothing was loaded. Try again, or fetch the archive "
            "yourself and run: lockedroom load --goodbooks ARCHIVE",
            code="download_failed",
        ) from error
