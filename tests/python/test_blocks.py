"""Arrays in and out."""

import re

import numpy as np
import pytest
from support import match_scene, refused

from sinew import RemoteScene, make_block, read_block, v1

IDS = [1, 2, 2**64 - 1]
BONES = 22


def unit_rotations(*shape):
    rotations = np.random.default_rng(3).normal(size=(*shape, 4))
    return (rotations / np.linalg.norm(rotations, axis=-1, keepdims=True)).astype(np.float32)


def first_frame(server, tick, description=None, **output):
    with RemoteScene.open(server.address, description or match_scene(**output)) as scene:
        frame = scene.step(tick)
    assert not frame.problems
    return frame


def test_arrays_give_the_bits_of_readable_updates_and_results(server):
    roots = np.asfortranarray([[0.5, 0, 1e9], [1, 2, 3], [4, 5, 6]])
    hands = roots + (-0.2, 1.3, 0.3)
    poses = unit_rotations(3, 2)
    block = make_block(
        ids=IDS,
        spawn="hero",
        root_positions=roots,
        bones=[2, 4],
        rotations=poses.astype(">f8"),
        targets=[{"slot": "hand", "positions": hands}],
        parameters=[{"name": "reaching", "values": 1}],
    )
    readable = v1.Tick(spawn=[v1.Spawn(id=id, rig="hero") for id in IDS])
    for id, root, hand, pose in zip(IDS, roots, hands, poses, strict=True):
        readable.updates.add(
            id=id,
            root={"translation": dict(zip("xyz", root, strict=True))},
            pose={"bones": [2, 4], "rotations": pose.ravel()},
            targets={"hand": v1.Target(position=dict(zip("xyz", hand, strict=True)))},
            parameters={"reaching": 1},
        )
    output = {"bones": "ALL", "world": ["head", "rightHand"], "level": True}
    arrays = read_block(first_frame(server, v1.Tick(blocks=[block]), **output).blocks[0])
    results = first_frame(server, readable, form="READABLE", **output).sessions

    assert (arrays.rig, arrays.bones, arrays.ids.tolist()) == ("hero", tuple(range(BONES)), IDS)
    assert arrays.levels.tolist() == [0, 0, 0]
    assert arrays.checksums.tolist() == [result.checksum for result in results]
    assert arrays.root_positions.size == arrays.skinning_matrices.size == 0
    for row, result in enumerate(results):
        for name, width in ("rotations", 4), ("translations", 3), ("scales", 3):
            expected = np.reshape(getattr(result.pose, name), (BONES, width))
            assert np.array_equal(getattr(arrays, name)[row], expected)
        hand, at = result.world["rightHand"], (row, arrays.world.index("rightHand"))
        assert arrays.world_positions[at].tolist() == [getattr(hand.translation, a) for a in "xyz"]
        assert arrays.world_rotations[at].tolist() == [getattr(hand.rotation, a) for a in "xyzw"]
        assert arrays.world_scales[at].tolist() == [getattr(hand.scale, a) for a in "xyz"]


def test_each_part_of_a_lean_frame_has_its_own_bones(server):
    moved = {"bones": [3], "translations": [[1, 2, 3]], "root_positions": (1e9, 0, 0)}
    tick = v1.Tick(blocks=[make_block(ids=IDS, spawn="hero", **moved)])
    output = {"bones": "MOVING", "world": ["hips"], "world_offsets": True}
    lean = read_block(first_frame(server, tick, **output).blocks[0])
    whole = read_block(first_frame(server, tick, bones="ALL", world=["hips"]).blocks[0])

    assert (lean.translated_bones, lean.scaled_bones) == ((0, 3), ())
    assert whole.translated_bones == whole.scaled_bones == whole.bones
    assert np.array_equal(lean.rotations, whole.rotations[:, lean.bones])
    assert np.array_equal(lean.translations, whole.translations[:, lean.translated_bones])
    assert np.allclose(lean.world_offsets, whole.world_positions - (1e9, 0, 0), 0, 1e-6)


def test_it_reads_what_is_playing_and_matrices_that_move_points(server):
    description = match_scene(playing=True, skinning_matrices=True, bones="NONE")
    rig = description.rigs["hero"]
    rig.skins.add(bones=["hips"], inverse_bind_matrices=np.eye(4).ravel())
    plays = {"states": {"names": ["idle", "run"], "indices": [1, 0]}, "at_seconds": [0.25, 0.5]}
    block = make_block(ids=[1, 2], spawn="hero", plays=[plays], bones=[0], translations=[[1, 2, 3]])
    arrays = read_block(first_frame(server, v1.Tick(dt=0, blocks=[block]), description).blocks[0])

    assert arrays.rotations.shape == (2, 0, 4)
    assert arrays.playing.counts.tolist() == [1, 1]
    assert [rig.clips[clip].name for clip in arrays.playing.clips] == ["run", "idle"]
    assert arrays.playing.seconds == pytest.approx([0.25, 0.5])
    assert arrays.playing.current.all()
    assert (arrays.skinning_matrices[:, -1] @ (0, 0, 0, 1)).tolist() == [[1, 2, 3, 1]] * 2


@pytest.mark.parametrize(
    ("format", "degrees"), [(v1.SMALLEST_THREE_32, 0.28), (v1.SMALLEST_THREE_48, 0.009)]
)
def test_rotations_are_packed_and_unpacked_as_the_server_does_it(server, format, degrees):
    ids = np.arange(1, 501)
    given = unit_rotations(len(ids), BONES)
    given[0, :4] = (0, 0, 0, 1), (0, 0, 0, -1), (0.5, -0.5, 0.5, -0.5), (-0.5, 0.5, 0.5, 0.5)

    def echo(rotations, inward=v1.FLOAT32, outward=v1.FLOAT32):
        block = make_block(ids=ids, spawn="hero", rotations=rotations, rotation_format=inward)
        tick = v1.Tick(blocks=[block])
        return first_frame(server, tick, bones="ALL", rotation_format=outward).blocks[0]

    floats, packed = read_block(echo(given)).rotations, echo(given, outward=format)
    assert (
        make_block(ids=ids, rotations=floats, rotation_format=format).rotations == packed.rotations
    )

    unpacked = read_block(packed).rotations
    assert unpacked[0, :2].tolist() == [[0, 0, 0, 1]] * 2
    chords = np.minimum(*(np.linalg.norm(unpacked - sign * floats, axis=-1) for sign in (1, -1)))
    assert np.degrees(2 * chords.max()) < degrees
    assert np.allclose(read_block(echo(floats, inward=format)).rotations, unpacked, 0, 1e-6)


def test_a_nan_in_one_row_is_a_problem_of_that_row_alone(server):
    roots = np.zeros((3, 6))[:, ::2]
    roots[1, 0] = np.nan
    block = make_block(ids=[1, 2, 3], spawn="hero", root_positions=roots)
    with RemoteScene.open(server.address, match_scene()) as scene:
        frame = scene.step(v1.Tick(blocks=[block]))
    assert [problem.code for problem in frame.problems] == ["not-finite"]
    assert np.isfinite(read_block(frame.blocks[0]).rotations).all()


def test_entities_have_rows_of_their_own_and_a_crowd_may_be_empty():
    block = make_block(
        ids=[], root_positions=[], entities={"names": ["a", "b"], "positions": (1, 2, 3)}
    )
    positions = np.array([1.0, 2, 3] * 2).tobytes()
    assert block == v1.Block(entities={"names": ["a", "b"], "positions": positions})
    assert read_block(v1.ResultBlock()).rotations.shape == (0, 0, 4)


@pytest.mark.parametrize(
    ("code", "words", "fields"),
    [
        (
            "wrong-length",
            "root_positions: its shape is (3, 2); give (2, 3)",
            {"root_positions": np.ones((3, 2))},
        ),
        ("wrong-length", "give (2, 1, 4)", {"bones": [5], "rotations": np.ones((2, 4))}),
        ("wrong-length", "give (2, bones, 4)", {"rotations": np.ones((2, 4))}),
        ("wrong-type", "targets: it is a NoneType", {"targets": None}),
        ("wrong-type", "block.spawn: ", {"spawn": 1}),
        ("unknown-enum", "rotation_format", {"rotation_format": "HALF"}),
        ("out-of-range", "global_weights", {"global_weights": 1e300}),
        ("wrong-length", "tags[0].values", {"tags": [{"name": "t", "values": [1]}]}),
        ("wrong-type", "ids", {"ids": [1.5]}),
        ("wrong-type", "ids: it holds float64", {"ids": np.ones(2)}),
        ("wrong-type", "global_weights", {"global_weights": ["1", "2"]}),
        ("wrong-type", "global_weights", {"global_weights": [1, None]}),
        ("wrong-type", "targets: it is a dict; give a list", {"targets": {"slot": "hand"}}),
        ("wrong-type", "aimers: it is a list; give a dict", {"aimers": []}),
        ("out-of-range", "ids: it has -1", {"ids": np.array([1, -1])}),
        ("out-of-range", "guarded: it has 256", {"guarded": 256}),
        (
            "out-of-range",
            "rotations[0, 0]",
            {"bones": [0], "rotations": [[np.nan] * 4], "rotation_format": "SMALLEST_THREE_32"},
        ),
        ("unknown-field", 'did you mean "positions"', {"targets": [{"position": (0, 0, 0)}]}),
    ],
)
def test_a_bad_array_is_refused_with_its_place(code, words, fields):
    with refused(code, re.escape(words)):
        make_block(**{"ids": [1, 2]} | fields)
