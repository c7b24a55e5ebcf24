"""Writes examples/conformance from cases.py and a server's answers.

Usage: write.py ADDRESS FOLDER. `tests/conformance/run BIN_FOLDER --write` runs it.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from cases import CASES, SCENE
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from numpy.typing import NDArray

import sinew
from sinew import v1

WIDTH = 100


def make_files(client: sinew.Client) -> dict[str, bytes]:
    """The contents of each file, by its name."""
    ticks = [case.tick(number) for number, case in enumerate(CASES, 1)]
    scenario = v1.Scenario(scene=SCENE, ticks=ticks)
    frames = client.solve(scenario).frames
    files = {
        **_both_forms("scene", SCENE),
        "scenario.json": _json_file(_to_dict(scenario)),
        "checksum.txt": f"{frames[-1].checksum}\n".encode(),
    }
    for case, tick, frame in zip(CASES, ticks, frames, strict=True):
        stem = f"{tick.number:02}_{case.name}"
        files |= _both_forms(f"{stem}.tick", tick) | _both_forms(f"{stem}.frame", frame)
        if case.blocks:
            numbers = {
                "tick": [block | {"ids": list(map(str, block["ids"]))} for block in case.blocks],
                "frame": [_plain_results(block) for block in frame.blocks],
            }
            files[f"{stem}.numbers.json"] = _json_file(numbers)
    return files


def _both_forms(stem: str, message: Message) -> dict[str, bytes]:
    return {
        f"{stem}.pb": message.SerializeToString(deterministic=True),
        f"{stem}.json": _json_file(_to_dict(message)),
    }


def _to_dict(message: Message) -> dict[str, Any]:
    return MessageToDict(message, preserving_proto_field_name=True)


def _plain_results(block: v1.ResultBlock) -> dict[str, Any]:
    """The block's JSON, with arrays in place of its base64."""
    arrays = sinew.read_block(block)
    columns = [field.name for field, value in block.ListFields() if isinstance(value, bytes)]
    return _to_dict(block) | {name: _plain(getattr(arrays, name)) for name in columns}


def _plain(numbers: NDArray[Any]) -> object:
    """A uint64 becomes a string, and a float the shortest decimal that gives its bits back."""
    if numbers.ndim:
        return [_plain(row) for row in numbers]
    return str(numbers) if numbers.dtype == np.uint64 else float(str(numbers))


def _json_file(value: object) -> bytes:
    return f"{_layout(value)}\n".encode()


def _layout(value: object, indent: str = "", key: str = "") -> str:
    """JSON in which whatever fits on a line has one, so that a column's rows read as rows."""
    line = f"{indent}{key}{json.dumps(value)}"
    if len(line) < WIDTH or not isinstance(value, dict | list):
        return line
    if isinstance(value, dict):
        opening, closing = "{}"
        items = [_layout(item, f"{indent}  ", f'"{name}": ') for name, item in value.items()]
    else:
        opening, closing = "[]"
        items = [_layout(item, f"{indent}  ") for item in value]
    return "\n".join([f"{indent}{key}{opening}", ",\n".join(items), f"{indent}{closing}"])


def main(address: str, folder: Path) -> None:
    with sinew.Client.connect(address) as client:
        files = make_files(client)
    for stale in folder.glob("[0-9][0-9]_*"):
        stale.unlink()
    for name, contents in files.items():
        (folder / name).write_bytes(contents)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
