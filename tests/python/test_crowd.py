"""A Crowd against one scene that has all of its agents."""

from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from support import Server, match_scene, refused

from sinew import Crowd, RemoteScene, make_block, read_block, v1

DT = 1 / 8


def plaza(**output):
    scene = match_scene(events=True, playing=True, world=["head"], **output)
    walk = next(clip for clip in scene.rigs["hero"].clips if clip.name == "walk")
    walk.events.add(name="step", seconds=0.2, bone="leftFoot")
    scene.rigs["hero"].animator.states.add(clip="walk")
    scene.rigs["extra"].CopyFrom(scene.rigs["hero"])
    scene.rigs["extra"].animator.states[0].speed = 1.7
    return scene


def rigs_of(ids):
    return np.where(ids % 3 == 0, "extra", "hero")


def script(seed):
    """A crowd that swells, thins out unevenly and empties, listed in any order."""
    random = np.random.default_rng(seed)
    ids, last = np.empty(0, np.uint64), 0
    for number, size in enumerate([25] * 3 + [70] * 6 + [45] * 14 + [12] * 24 + [0, 30, 30]):
        ids = np.concatenate(
            [np.sort(ids)[:size], np.arange(size - len(ids), dtype="u8") + last + 1]
        )
        ids, last = random.permutation(ids), max(last, int(ids.max(initial=0)))
        columns = {
            "update_periods": 1 + ids % 4,
            "parameters": [{"name": "reaching", "values": (ids + number // 5) % 2}],
            "targets": [{"slot": "hand", "entity": "ball", "positions": [0, 0, 0.2]}],
        }
        if number % 3 == 0:
            columns["root_positions"] = random.uniform(-0.5, 0.5, (size, 3))
            columns["velocities"] = random.uniform(-1, 1, (size, 3))
        yield ids, columns, {"entities": {"ball": {"translation": {"y": 1}}}} if number == 1 else {}


class Unsplit:
    def __init__(self, scene):
        self.scene, self.ids = scene, np.empty(0, np.uint64)

    def step(self, ids, columns, changes):
        new = np.setdiff1d(ids, self.ids)
        blocks = [
            make_block(ids=new[rigs_of(new) == rig], spawn=rig, velocities=[0, 0, 0])
            for rig in set(rigs_of(new))
        ]
        blocks += [make_block(ids=ids, **columns)] if len(ids) else []
        gone, self.ids = np.setdiff1d(self.ids, ids), ids
        return self.scene.step({"dt": DT, "despawn": gone, "blocks": blocks, **changes})


def assert_same(ours, theirs):
    for field in fields(ours):
        mine, other = getattr(ours, field.name), getattr(theirs, field.name)
        if is_dataclass(mine):
            assert_same(mine, other)
        elif isinstance(mine, np.ndarray):
            assert np.array_equal(mine, other), field.name
        else:
            assert mine == other, field.name


def play(crowd, server, description, before_tick=lambda number: None):
    sizes, events = [], 0
    with RemoteScene.open(server.address, description) as scene:
        unsplit = Unsplit(scene)
        for number, (ids, columns, changes) in enumerate(script(1)):
            before_tick(number)
            frame = crowd.step(ids, dt=DT, rigs=rigs_of(ids), changes=changes, **columns)
            expected = unsplit.step(ids, columns, changes)
            assert (frame.number, frame.checksum) == (expected.number, expected.checksum)
            assert list(frame.problems) == list(expected.problems)
            assert len(frame.results) == len(expected.blocks)
            for block in expected.blocks:
                result = frame.results[block.rig]
                assert_same(result, read_block(block))
                assert np.array_equal(ids[frame.rows[block.rig]], result.ids)
                events += len(result.events.indices)
            sizes.append(list(crowd.scene_sizes.values()))
    assert events > 100
    return sizes


def test_results_do_not_depend_on_how_it_splits(server):
    with Server("--max-sessions", "20") as small:
        with Crowd.open(small.address, plaza(), scene_size=20) as crowd:
            sizes = play(crowd, server, plaza())
            assert crowd.moves > 0
        assert small.scene_ids() == []
    assert [len(sizes[tick]) for tick in (0, 3, 46)] == [2, 4, 1]
    assert max(sizes[22]) - min(sizes[22]) <= 4


def test_it_spreads_over_servers_and_outlives_one(server):
    with Server() as one, Server() as other:

        def upset(number):
            if number == 4:
                crowd.spread(3)
            if number == 11:
                assert one.scene_ids()
                assert other.scene_ids()
                one.kill()

        with Crowd.open([one.address, other.address], plaza()) as crowd:
            sizes = play(crowd, server, plaza(), upset)
    assert min(sizes[22]) > 10


def test_moving_bones_are_those_of_the_whole_crowd(server):
    description = plaza(bones="MOVING")
    ids = np.array([1, 2], np.uint64)
    rest = description.rigs["hero"].bones[5].rest.translation
    pose = {"bones": [5], "translations": [[[rest.x, rest.y, rest.z]], [[1, 2, 3]]]}
    with Crowd.open(server.address, description, scene_size=1) as crowd:
        result = crowd.step(ids, rigs="hero", dt=DT, **pose).results["hero"]
    with RemoteScene.open(server.address, description) as scene:
        assert_same(result, read_block(Unsplit(scene).step(ids, pose, {}).blocks[0]))


def test_a_scene_size_that_a_server_has_no_room_for_is_an_error():
    with Server("--max-sessions", "2") as small, Crowd.open(small.address, plaza()) as crowd:
        crowd.step([1, 2], rigs="hero")
        with refused("limit-exceeded", "--max-sessions.*scene_size"):
            crowd.step([1, 2, 3], rigs="hero")
        assert small.scene_ids() == []


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("duplicate", {"ids": [4, 4]}),
        ("missing", {"ids": [0]}),
        ("missing", {"rigs": None}),
        ("unknown-rig", {"rigs": "heor"}),
        ("wrong-length", {"rigs": ["hero"]}),
        ("wrong-length", {"positions": np.zeros((3, 2))}),
        ("conflict", {"changes": {"despawn": [1]}}),
        ("conflict", {"spawn": "hero"}),
        ("conflict", {"targets": [{"slot": "hand", "sessions": [2, 1]}]}),
    ],
)
def test_a_refused_step_changes_nothing(server, code, arguments):
    with Crowd.open(server.address, plaza()) as crowd:
        with refused(code):
            crowd.step(**{"ids": [1, 2], "rigs": "hero"} | arguments)
        assert crowd.step([1], rigs="hero").number == 1
    with refused("scene-closed"):
        crowd.step([1])


def test_an_output_without_columns_is_refused(server):
    with refused("conflict", "scene.output.diagnostics"):
        Crowd.open(server.address, v1.Scene(output={"diagnostics": True}))
