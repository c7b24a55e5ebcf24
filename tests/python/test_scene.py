"""A RemoteScene on a server that stays up."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import match_frames, match_scene, match_ticks, refused, wait_until

import sinew
from sinew import RemoteScene, RemoteSceneOptions, v1

TICKS = match_ticks(40)


def test_steps_or_sends_ahead_and_deletes_its_scene_at_the_end(server):
    options = RemoteSceneOptions(snapshot_ticks=7)
    with RemoteScene.open(server.address, match_scene("a/ü b"), options) as scene:
        frames = [scene.step(tick) for tick in TICKS[:10]]
        for tick in TICKS[10:]:
            scene.send(tick)
        assert scene.pending == 30
        assert scene.ready(float("inf"))
        frames += [scene.receive() for _ in range(30)]
        assert (scene.id, scene.address, scene.pending) == ("a/ü b", server.address, 0)
        assert scene.id in server.scene_ids()
    assert frames == match_frames(40)
    assert match_ticks(40) == TICKS
    assert scene.id not in server.scene_ids()
    with refused("scene-closed"):
        scene.step(v1.Tick())


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("conflict", {"open": {}}),
        ("conflict", {"restore": b"x"}),
        ("conflict", {"heartbeat": True}),
        ("conflict", {"repeat": 2}),
        ("conflict", {"scene": "another"}),
        ("tick-out-of-order", {"number": 3}),
    ],
)
def test_a_tick_that_would_end_the_stream_is_refused_and_the_scene_goes_on(server, code, fields):
    with RemoteScene.open(server.address, match_scene()) as scene:
        scene.step(TICKS[0])
        with refused(code, next(iter(fields))):
            scene.send(v1.Tick(**fields))
        with refused("no-frame-due"):
            scene.receive()
        assert scene.step(v1.Tick(number=1)) == match_frames(40)[0]
        assert scene.step(TICKS[1]) == match_frames(40)[1]


def test_bad_settings_and_bad_scenes_are_refused_at_once(server):
    for addresses in [], [server.address, "nowhere"], "127.0.0.1:0", "http://127.0.0.1:80", "unix:":
        with refused("bad-address"):
            RemoteScene.open(addresses, match_scene())
    for setting in {"silence": 0}, {"give_up": float("nan")}, {"ticks_ahead": 0}:
        with refused("out-of-range", next(iter(setting))):
            RemoteSceneOptions(**setting)
    with refused("unknown-bone", 'no bone "hip"'):
        RemoteScene.open(
            server.address, v1.Scene(rigs={"r": v1.Rig(bones=[{"name": "a", "parent": "hip"}])})
        )
    with refused("missing"):
        RemoteScene.restore(server.address, "", b"")
    with refused("snapshot-damaged"):
        RemoteScene.restore(server.address, "", b"this is no snapshot at all")


def test_a_snapshot_that_the_caller_asks_for_starts_another_scene(server):
    with RemoteScene.open(server.address, match_scene()) as scene:
        for tick in TICKS[:9]:
            scene.step(tick)
        snapshot = scene.step(v1.Tick(blocks=TICKS[9].blocks, snapshot=True)).snapshot
    with RemoteScene.restore(server.address, "", snapshot) as scene:
        assert [scene.step(tick) for tick in TICKS[10:]] == match_frames(40)[10:]


def test_a_frame_may_be_over_grpcs_usual_limit(server):
    with RemoteScene.open(server.address, match_scene(bones="ALL")) as scene:
        frame = scene.step(match_ticks(1, size=5000)[0])
    assert frame.ByteSize() > 4 << 20
    assert sinew.read_block(frame.blocks[0]).rotations.shape == (5000, 22, 4)


def test_one_thread_sends_while_another_receives(server):
    options = RemoteSceneOptions(ticks_ahead=2)
    with (
        ThreadPoolExecutor(1) as pool,
        RemoteScene.open(server.address, match_scene(), options) as scene,
    ):
        pool.map(scene.send, TICKS)
        for expected in match_frames(40):
            wait_until(lambda: scene.pending)
            assert scene.receive() == expected


def test_a_scene_that_is_forgotten_is_deleted(server):
    id = RemoteScene.open(server.address, match_scene()).id
    wait_until(lambda: id not in server.scene_ids())


def test_a_scene_that_is_left_open_does_not_hold_up_the_exit(start_server):
    program = "import sinew, sys; s = sinew.RemoteScene.open(sys.argv[1], sinew.v1.Scene())"
    subprocess.run([sys.executable, "-c", program, start_server().address], check=True, timeout=60)
