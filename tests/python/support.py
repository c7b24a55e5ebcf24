"""Real servers on loopback, and a match to play."""

import contextlib
import functools
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from google.protobuf import json_format

import sinew
from sinew import v1

ROOT = Path(__file__).parents[2]
BIN = Path(os.environ["SINEW_BIN"])


def run_sinew(*arguments, input=None):
    command = [BIN / "sinew", *arguments]
    return subprocess.run(command, input=input, stdout=subprocess.PIPE, check=True).stdout


def run_in_process(scenario):
    """The frames of `sinew run`, which uses no server."""
    lines = run_sinew("run", "-", input=scenario.SerializeToString()).splitlines()
    return [json_format.Parse(line, v1.Frame()) for line in lines]


def wait_until(holds):
    while not holds():
        time.sleep(0.005)


@contextlib.contextmanager
def refused(code, match=None):
    with pytest.raises(sinew.Error, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value


class Server:
    def __init__(self, *flags):
        listen = () if "--listen" in flags else ("--listen", "127.0.0.1:0")
        store = () if "--store" in flags else ("--store", "none")
        usual = [
            "--metrics",
            "127.0.0.1:0",
            "--threads",
            "1",
            "--drain-delay-seconds",
            "0",
            "--max-load-percent",  # A busy machine's stalls would count.
            "100000",
            "--require-scene-header",
        ]
        self.process = subprocess.Popen(
            [BIN / "sinewd", *listen, *store, *usual, *flags], stdout=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().removeprefix("listening on ").strip()
        assert self.address
        self.metrics_port = self.process.stdout.readline().rpartition(":")[2].strip()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.process.stdout.close()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)
        yield
        self.process.send_signal(signal.SIGCONT)

    def connect(self):
        return sinew.Client.connect(self.address)

    def scene_ids(self):
        with self.connect() as client:
            return [info.id for info in client.list_scenes()]

    def last_numbers(self):
        with self.connect() as client:
            return [info.last_number for info in client.list_scenes()]


class Proxy:
    """HAProxy, as it is deployed, in front of one server."""

    def __init__(self, server):
        program = shutil.which("haproxy")
        if not program:
            pytest.skip("haproxy is not on PATH")
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.process = subprocess.Popen(
            [program, "-db", "-f", ROOT / "deploy/haproxy/haproxy.cfg"],
            pass_fds=[self._listener.fileno()],
            env={
                "SINEW_BIND": f"fd@{self._listener.fileno()}",
                "SINEW_SERVER_1": server.address,
                "SINEW_READY_PORT_1": server.metrics_port,
            },
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._listener.close()


@functools.cache
def _mannequin():
    return json_format.Parse(run_sinew("import", "builtin:mannequin"), v1.Rig())


def match_scene(id="", **output):
    """Mannequins whose clips and fades make each frame depend on every tick before it."""
    output = {"form": "BLOCKS", "checksum": True} | output
    scene = v1.Scene(id=id, rigs={"hero": _mannequin()}, output=output)
    scene.rigs["hero"].parameters.add(name="reaching")
    scene.rigs["hero"].sets.add(
        processors=[{"parameter": {"name": "reaching"}}],
        solvers=[{"limb": {"root": "rightUpperArm", "tip": "rightHand", "target": "hand"}}],
        fade_in_seconds=0.3,
        fade_out_seconds=0.3,
    )
    return scene


def match_ticks(count, size=3):
    ids = np.arange(1, size + 1)
    random = np.random.default_rng(7)
    walk = v1.SessionUpdate(play=[v1.Play(state="walk")])
    ticks = [v1.Tick(blocks=[sinew.make_block(ids=ids, spawn="hero", shared=walk)])]
    for _ in range(count - 1):
        block = sinew.make_block(
            ids=ids,
            targets=[{"slot": "hand", "positions": random.uniform(0, 1.5, (size, 3))}],
            parameters=[{"name": "reaching", "values": random.random(size) < 0.6}],
        )
        ticks.append(v1.Tick(blocks=[block]))
    return ticks


@functools.cache
def match_frames(count):
    frames = run_in_process(v1.Scenario(scene=match_scene(), ticks=match_ticks(count)))
    assert len({frame.checksum for frame in frames}) == count
    return frames
