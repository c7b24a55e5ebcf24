import asyncio
import contextlib
import inspect
import json
import re

import numpy as np
import pytest
from google.protobuf import json_format
from support import ROOT, match_frames, match_scene, match_ticks, refused, run_sinew

import sinew
from sinew import Client, RemoteScene, v1


def as_json(message):
    return json_format.MessageToDict(message)


def test_every_call_takes_dicts(server):
    scene, ticks = as_json(match_scene("s")), [as_json(tick) for tick in match_ticks(2)]
    expected = match_frames(40)[:2]
    with Client.connect(server.address) as client:
        assert client.check_rig(scene["rigs"]["hero"]).slots == ["hand"]
        assert list(client.solve({"scene": scene, "ticks": ticks}).frames) == expected
        client.create_scene(scene)
        assert client.step({**ticks[0], "scene": "s"}) == expected[0]
        assert list(client.inspect_scene("s", {"world": ["head"]}).sessions[0].world) == ["head"]
        assert client.raycast({"id": "s"}).last_number == 1
        with contextlib.closing(client.watch({"id": "s"})) as answers:
            assert next(answers).info.last_number == 1
        client.delete_scene("s")
    with RemoteScene.open(server.address, scene) as remote:
        assert [remote.step(tick) for tick in ticks] == expected

    async def play():
        async with await sinew.aio.RemoteScene.open(server.address, scene) as remote:
            async with (
                await sinew.aio.Client.connect(server.address) as client,
                contextlib.aclosing(client.watch({"id": "s"})) as answers,
            ):
                assert (await anext(answers)).info.id == "s"
            return [await remote.step(tick) for tick in ticks]

    assert asyncio.run(play()) == expected


def test_a_rig_file_loads_as_its_binary_does(tmp_path):
    run_sinew("import", "builtin:mannequin", "-o", tmp_path / "rig.pb")
    rig = sinew.make(v1.Rig, json.loads(run_sinew("import", "builtin:mannequin")))
    assert rig == v1.Rig.FromString((tmp_path / "rig.pb").read_bytes())


def test_dicts_messages_and_arrays_mix():
    fields = {
        "id": np.uint64(7),
        "targets": {"a": {"position": v1.Vec3(x=1)}, "b": v1.Target(), "c": {}},
        "pose": {"rotations": np.eye(4, dtype=np.float32)[2:]},
        "root": {},
    }
    update = v1.SessionUpdate(
        id=7,
        targets={"a": v1.Target(position={"x": 1}), "b": v1.Target(), "c": v1.Target()},
        pose={"rotations": [0, 0, 1, 0, 0, 0, 0, 1]},
        root=v1.Transform(),
    )
    assert sinew.make(v1.SessionUpdate, fields) == update
    assert sinew.make_block(ids=[1], shared=fields).shared == update
    solver = sinew.make(v1.Solver, {"custom": {"settings": {"gain": [1, "x"]}}})
    assert list(solver.custom.settings["gain"]) == [1, "x"]


@pytest.mark.parametrize(
    ("fields", "code", "text"),
    [
        ({"bone": []}, "unknown-field", 'Rig.bone: Rig has no such field; did you mean "bones"'),
        ({"bones": {"name": "a"}}, "wrong-type", "Rig.bones: it is a dict; give a list"),
        ({"bones": [v1.Vec3()]}, "wrong-type", "Rig.bones[0]: it is a Vec3; give a dict or a Bone"),
        ({"up": {"x": "left"}}, "wrong-type", "Rig.up.x: "),
        ({"tags": "one"}, "wrong-type", "give a list"),
        ({"sets": [{"solvers": [{"limb": {}, "aim": {}}]}]}, "conflict", "solvers[0].aim"),
    ],
)
def test_a_mistake_is_refused_with_its_place(fields, code, text):
    with refused(code, re.escape(text)):
        sinew.make(v1.Rig, fields)


@pytest.mark.parametrize("kind", [Client, RemoteScene])
def test_the_manual_gives_each_methods_parameters(kind):
    manual = (ROOT / "docs/python.md").read_text()
    section = manual.split(f"\n## {kind.__name__}\n")[1].split("\n## ")[0]
    listed = {
        name: re.findall(r"(?:^|, )(\w+)", parameters)
        for name, parameters in re.findall(r"\| `(\w+)\((.*?)\) -> ", section)
    }
    assert listed == {
        name: [each for each in inspect.signature(method).parameters if each != "self"]
        for name, method in inspect.getmembers(kind, inspect.isroutine)
        if not name.startswith("_")
    }
