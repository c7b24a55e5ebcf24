"""Plays examples/conformance from the Python client, and prints the last checksum.

Usage: play.py ADDRESS FOLDER
"""

import sys
from pathlib import Path

import sinew
from sinew import v1


def main(address: str, folder: Path) -> None:
    description = v1.Scene.FromString((folder / "scene.pb").read_bytes())
    with sinew.RemoteScene.open(address, description) as scene:
        for path in sorted(folder.glob("*.tick.pb")):
            frame = scene.step(v1.Tick.FromString(path.read_bytes()))
            expected = path.with_name(path.name.replace(".tick.", ".frame."))
            if frame != v1.Frame.FromString(expected.read_bytes()):
                sys.exit(f"frame {frame.number} differs from {expected}")
    print(frame.checksum)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
