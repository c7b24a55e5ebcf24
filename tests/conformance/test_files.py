"""The files in examples/conformance are current, right, and test what they claim to."""

import json
import os
import struct
from pathlib import Path

import grpc
import numpy as np
import pytest
from google.protobuf import json_format
from write import make_files

import sinew
from sinew import v1

FOLDER = Path(__file__).parents[2] / "examples/conformance"
STEMS = sorted(path.name.removesuffix(".tick.pb") for path in FOLDER.glob("*.tick.pb"))
IDENTITY = [0, 0, 0, 1]
# Bytes, bits for a component, and the documented error in degrees.
PACKINGS = {"SMALLEST_THREE_32": (4, 10, 0.28), "SMALLEST_THREE_48": (6, 15, 0.009)}


def read(kind, name):
    return kind.FromString((FOLDER / f"{name}.pb").read_bytes())


def read_json(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def read_scenario():
    return json_format.ParseDict(read_json("scenario"), v1.Scenario())


@pytest.fixture(scope="module")
def client():
    with sinew.Client.connect(os.environ["SINEW_ADDRESS"]) as connected:
        yield connected


def test_the_files_are_what_the_script_writes(client):
    fresh = make_files(client)
    stored = {path.name: path.read_bytes() for path in FOLDER.iterdir()}
    stale = sorted(name for name in fresh | stored if fresh.get(name) != stored.get(name))
    assert not stale, "if the change is meant, run tests/conformance/run build/bin --write"


def test_a_stream_of_the_stored_bytes_returns_the_stored_bytes():
    ticks = [(FOLDER / f"{stem}.tick.pb").read_bytes() for stem in STEMS]
    ticks[0] += v1.Tick(scene="bytes", open=read(v1.Scene, "scene")).SerializeToString()
    options = [("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(os.environ["SINEW_ADDRESS"], options) as channel:
        frames = list(channel.stream_stream("/sinew.v1.IkService/Stream")(iter(ticks), timeout=60))
    assert frames == [(FOLDER / f"{stem}.frame.pb").read_bytes() for stem in STEMS]


@pytest.mark.parametrize("stem", STEMS)
def test_the_last_checksum_depends_on_the_tick(client, stem):
    scenario = read_scenario()
    tick = scenario.ticks[STEMS.index(stem)]
    tick.ClearField("updates")
    for block in tick.blocks:
        block.ClearField("rotations" if block.rotations else "targets")
    frames = client.solve(scenario).frames
    assert frames[-1].checksum not in (0, int((FOLDER / "checksum.txt").read_text()))


def test_only_the_bad_row_is_a_problem():
    problems = [
        (stem, problem.code, problem.path, problem.session)
        for stem in STEMS
        for problem in read(v1.Frame, f"{stem}.frame").problems
    ]
    assert problems == [("05_bad_row", "out-of-range", "blocks[0].global_weights[1]", 2**53 + 1)]


def pack(rotation, size, bits, rounded=round):
    """As docs/api.md has it, with no help from the client."""
    middle = 2 ** (bits - 1) - 1
    largest = max(range(4), key=lambda i: abs(rotation[i]))
    factor = np.float32(np.sign(rotation[largest]) * 2**0.5 * middle)
    others = [np.float32(value) for i, value in enumerate(rotation) if i != largest]
    fields = [rounded(float(value * factor)) + middle for value in others] + [largest]
    return sum(field << bits * i for i, field in enumerate(fields)).to_bytes(size, "little")


def assert_encodes(message, numbers):
    for field, column in message.ListFields():
        if field.name == "targets":
            for targets, plain in zip(column, numbers["targets"], strict=True):
                assert_encodes(targets, plain)
        elif isinstance(column, bytes):
            flat = np.array(numbers[field.name], object).ravel()
            if field.name in ("ids", "checksums"):
                assert column == struct.pack(f"<{len(flat)}Q", *map(int, flat))
            elif field.name == "rotations" and numbers.get("rotation_format") in PACKINGS:
                size, bits, _ = PACKINGS[numbers["rotation_format"]]
                assert column == b"".join(pack(q, size, bits) for q in flat.reshape(-1, 4))
            else:
                code = "d" if field.name.endswith("positions") else "f"
                assert column == struct.pack(f"<{len(flat)}{code}", *flat)


@pytest.mark.parametrize("stem", STEMS[1:])
@pytest.mark.parametrize(("side", "kind"), [("tick", v1.Tick), ("frame", v1.Frame)])
def test_the_columns_encode_the_plain_numbers(stem, side, kind):
    blocks = read(kind, f"{stem}.{side}").blocks
    assert blocks
    for block, numbers in zip(blocks, read_json(f"{stem}.numbers")[side], strict=True):
        assert_encodes(block, numbers)


@pytest.mark.parametrize("stem", ["03_packed_32", "04_packed_48"])
def test_rounding_halves_up_is_caught(stem):
    [block] = read_json(f"{stem}.numbers")["tick"]
    size, bits, _ = PACKINGS[block["rotation_format"]]
    halfway = block["rotations"][-1][-1]
    assert pack(halfway, size, bits) != pack(halfway, size, bits, lambda x: int(np.floor(x + 0.5)))


def rotation_matrix(rotation):
    x, y, z, w = np.array(rotation, float) / np.linalg.norm(rotation)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def forward_kinematics(root_position, root_rotation, rotations):
    """The world position of each bone of the rig, which is one chain, in double precision."""
    position, turn = np.array(root_position, float), rotation_matrix(root_rotation)
    positions = {}
    for index, bone in enumerate(read(v1.Scene, "scene").rigs["arm"].bones):
        position = positions[bone.name] = position + turn @ xyz(bone.rest.translation)
        turn = turn @ rotation_matrix(rotations.get(index, IDENTITY))
    return positions


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def by_bone(bones, rotations):
    return dict(zip(bones, np.reshape(rotations, (-1, 4)), strict=True))


def inputs(stem):
    """What the tick gives each session."""
    for update in read(v1.Tick, f"{stem}.tick").updates:
        yield {
            "id": update.id,
            "root_positions": xyz(update.root.translation),
            "root_rotations": [*xyz(update.root.rotation), update.root.rotation.w],
            "pose": by_bone(update.pose.bones, update.pose.rotations),
            "hand": xyz(update.targets["hand"].position),
        }
    for block in read_json(f"{stem}.numbers")["tick"] if stem != STEMS[0] else []:
        for row, id in enumerate(block["ids"]):
            if "global_weights" in block and block["global_weights"][row] > 1:
                continue
            given = {name: block[name][row] for name in block if name.startswith("root_")}
            if "rotations" in block:
                given["pose"] = by_bone(block["bones"], block["rotations"][row])
            yield given | {"id": int(id), "hand": block["targets"][0]["positions"][row]}


def results(stem):
    """Each session's id, local rotations, world positions, and how far out its bones may be."""
    for result in read(v1.Frame, f"{stem}.frame").sessions:
        world = {name: xyz(transform.translation) for name, transform in result.world.items()}
        yield result.id, by_bone(result.pose.bones, result.pose.rotations), world, 1e-6
    for block in read_json(f"{stem}.numbers")["frame"] if stem != STEMS[0] else []:
        *_, degrees = PACKINGS.get(block.get("rotation_format"), [0])
        tolerance = 1e-6 + np.radians(degrees) * (0.7 + 0.6 + 0.3 + 0.05)  # Each joint's lever.
        for row, id in enumerate(block["ids"]):
            world = dict(zip(block["world"], block["world_positions"][row], strict=True))
            yield int(id), by_bone(block["bones"], block["rotations"][row]), world, tolerance


def test_every_pose_puts_its_wrist_on_its_target():
    sessions = {}
    for stem in STEMS:
        for given in inputs(stem):
            new = {"root_positions": [0, 0, 0], "root_rotations": IDENTITY}
            sessions.setdefault(given["id"], new).update(given)
        judged = []
        for id, corrected, world, tolerance in results(stem):
            session = sessions[id]
            bones = forward_kinematics(
                session["root_positions"], session["root_rotations"], session["pose"] | corrected
            )
            assert np.linalg.norm(bones["wrist"] - session["hand"]) < tolerance
            assert np.linalg.norm(np.subtract(world["wrist"], session["hand"])) < 1e-6
            for name, position in world.items():
                assert np.linalg.norm(bones[name] - position) < tolerance
            judged.append(id)
        assert sorted(judged) == sorted(sessions)
    assert len(sessions) == 8
