"""The generated column types, held to the engine's tables. The descriptors list the cases."""

import shutil
import subprocess
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pytest
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from support import ROOT, Server, match_scene

from sinew import Client, RemoteScene, make_block, read_block, v1
from sinew._column import Column
from sinew.v1 import _arrays

IDS = [1, 2, 3]
BONES = [2, 4]


def fields_of(message: Descriptor, type: int) -> list[str]:
    return [field.name for field in message.fields if field.type == type]


def columns_of(message: Descriptor) -> list[str]:
    return fields_of(message, FieldDescriptor.TYPE_BYTES)


def column_of(kind: Any, name: str) -> Column:
    return get_args(kind.__annotations__[name])[1]


@pytest.mark.parametrize(
    "name", [name for name in columns_of(v1.Block.DESCRIPTOR) if name != "ids"]
)
def test_the_engine_takes_each_input_at_its_generated_width_and_no_other(
    server: Server, name: str
) -> None:
    column = column_of(_arrays.Block, name)
    row = np.full(column.shape, 0.5 if column.shape == (4,) else 1, column.dtype)
    fields = {"bones": BONES, name: [row] * len(BONES)} if column.for_each else {name: row}
    block = make_block(ids=IDS, spawn="hero", **fields)
    too_wide = v1.Block(ids=block.ids, bones=block.bones, **{name: 2 * getattr(block, name)})

    with RemoteScene.open(server.address, match_scene()) as scene:
        assert not scene.step(v1.Tick(blocks=[block])).problems
        with Client.connect(server.address) as client:
            inputs = next(client.watch(v1.WatchRequest(id=scene.id, inputs=True))).inputs
        problems = scene.step(v1.Tick(blocks=[too_wide])).problems

    assert [(each.code, each.path) for each in problems] == [("wrong-length", f"blocks[0].{name}")]
    # A plain input comes back as it was given, which tells an int32 from a float32.
    single = name.removesuffix("s")
    if not column.shape and single in v1.SessionUpdate.DESCRIPTOR.fields_by_name:
        assert [getattr(update, single) for update in inputs.updates] == [1] * len(IDS)


@pytest.fixture(scope="module")
def every_output(server: Server) -> v1.ResultBlock:
    switches = dict.fromkeys(fields_of(v1.Output.DESCRIPTOR, FieldDescriptor.TYPE_BOOL), True)
    description = match_scene(bones="ALL", world=["head", "leftHand"], **switches)
    description.rigs["hero"].ClearField("skins")
    description.rigs["hero"].skins.add(bones=["hips", "spine", "chest", "neck", "head"])
    description.ground.planes.add(name="floor")
    clip = next(clip for clip in description.rigs["hero"].clips if clip.name == "walk")
    clip.curves.add(name="effort", keys={"times": [0], "values": [1]})
    clip.events.add(name="start", bone="head")
    walk = v1.SessionUpdate(play=[v1.Play(state="walk")], stand_on_ground=True, velocity={})
    with RemoteScene.open(server.address, description) as scene:
        frame = scene.step(v1.Tick(blocks=[make_block(ids=IDS, spawn="hero", shared=walk)]))
        with Client.connect(server.address) as client:
            whole = v1.Output(form="BLOCKS", bones="NONE", world=description.output.world)
            other = client.inspect_scene(scene.id, whole)
    assert not frame.problems
    # `world_offsets` takes the place of these.
    for name in "world_positions", "world_rotations", "world_scales":
        setattr(frame.blocks[0], name, getattr(other.blocks[0], name))
    return frame.blocks[0]


@pytest.mark.parametrize("name", columns_of(v1.ResultBlock.DESCRIPTOR))
def test_each_output_comes_back_in_its_generated_shape(
    every_output: v1.ResultBlock, name: str
) -> None:
    column, array = column_of(_arrays.ResultArrays, name), getattr(read_block(every_output), name)
    counts = {"bone": 22, "of `world`": 2, "bone of each skin": 5}
    items = (counts.get(column.for_each, array.shape[1]),) if column.for_each else ()
    assert array.size
    assert array.shape == (len(IDS), *items, *column.shape)


@pytest.mark.parametrize("name", columns_of(v1.PlayingColumns.DESCRIPTOR))
def test_each_playing_column_has_a_row_for_each_clip(
    every_output: v1.ResultBlock, name: str
) -> None:
    assert getattr(read_block(every_output).playing, name).shape == (len(IDS),)


def test_events_have_their_kinds_and_a_row_each(every_output: v1.ResultBlock) -> None:
    events = read_block(every_output).events
    assert events.counts.tolist() == [1] * len(IDS)
    assert [events.kinds[index].name for index in events.indices] == ["start"] * len(IDS)
    assert events.positions.shape == (len(IDS), 3)


def generate_with_column(folder: Path, comment: str) -> subprocess.CompletedProcess[str]:
    """Runs the generator on a copy of the protos, in which Block has one more column."""
    for part in "proto", "client/python":
        shutil.copytree(ROOT / part, folder / part)
    tick = folder / "proto/sinew/v1/tick.proto"
    added = f"  bytes ids = 1;\n  // {comment}\n  bytes winds = 999;\n"
    tick.write_text(tick.read_text().replace("  bytes ids = 1;\n", added))
    return subprocess.run([folder / "client/python/generate"], capture_output=True, text=True)


def test_a_new_column_needs_only_its_comment(tmp_path: Path) -> None:
    assert generate_with_column(tmp_path, "float64 x, y, z: the wind.").returncode == 0
    written = (tmp_path / "client/python/sinew/v1/_arrays.py").read_text()
    assert "winds: Annotated[ArrayLike, Column('<f8', (3,), None, False)]" in written


@pytest.mark.parametrize(
    "comment",
    ["The wind.", "float16.", "float32 x, y.", "float32, x, y, z.", "float32 for each socket."],
)
def test_the_generator_refuses_a_column_of_unknown_type_or_shape(
    tmp_path: Path, comment: str
) -> None:
    outcome = generate_with_column(tmp_path, comment)
    assert outcome.returncode != 0
    assert "Block.winds: " in outcome.stderr
