"""Reads the files of certificates and tokens."""

import os
from pathlib import Path

from ._errors import invalid

FilePath = str | os.PathLike[str]

_MOST_BYTES = 1 << 20


def read_small_file(path: FilePath, place: str) -> bytes:
    """`place` starts an error's message."""
    try:
        with Path(path).open("rb") as file:
            contents = file.read(_MOST_BYTES + 1)
    except OSError as failure:
        raise invalid(f"{place}: cannot read the file: {failure.strerror}") from None
    if len(contents) > _MOST_BYTES:
        raise invalid(f"{place}: the file is over 1 MiB; is it the right one?")
    return contents
