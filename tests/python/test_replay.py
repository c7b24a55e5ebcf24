"""The run that uses every feature gives the same checksums from Python as from the command line."""

import struct

from google.protobuf import json_format
from support import ROOT, run_sinew

from sinew import RemoteScene, RemoteSceneOptions, v1

RECORDING = ROOT / "tests/replay/everything.rec"


def recorded_ticks():
    """The envelope of each record is in solvers/format/seal.h."""
    rest = RECORDING.read_bytes()
    while rest:
        (size,) = struct.unpack_from("<I", rest, 5)
        yield v1.Record.FromString(rest[12 : 12 + size]).tick
        rest = rest[12 + size + 4 :]


def test_everything_gives_the_frames_of_sinew_run_across_a_kill(start_server, server):
    lines = run_sinew("run", RECORDING).splitlines()
    expected = [json_format.Parse(line, v1.Frame()) for line in lines]
    ticks = list(recorded_ticks())
    description = v1.Scene.FromString(ticks[0].open.SerializeToString())
    ticks[0].ClearField("open")

    first = start_server()
    options = RemoteSceneOptions(snapshot_ticks=8, silence=30)
    with RemoteScene.open([first.address, server.address], description, options) as scene:
        frames = [scene.step(tick) for tick in ticks[:20]]
        first.kill()
        frames += [scene.step(tick) for tick in ticks[20:]]

    assert all(frame.checksum for frame in expected)
    assert [frame.checksum for frame in frames] == [frame.checksum for frame in expected]
    assert frames == expected
