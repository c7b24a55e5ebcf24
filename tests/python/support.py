"""Real servers on loopback, a relay that fails as networks do, and a match to play."""

import contextlib
import functools
import os
import shutil
import socket
import subprocess
import threading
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
            [BIN / "sinewd", *listen, *usual, *flags], stdout=subprocess.PIPE, text=True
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

    def scene_ids(self):
        with sinew.Client.connect(self.address) as client:
            return [info.id for info in client.list_scenes()]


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


class Relay:
    """While it has no `server`, it closes each new connection."""

    def __init__(self, server):
        self.server = server
        self.refusals = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets = []
        self._muted = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self.cut()
        for each in (self._listener, *self._sockets):
            each.close()

    def cut(self):
        for each in list(self._sockets):
            _hang_up(each)

    def mute(self, *, only_frames=False):
        """The connections that are open stay open, and lose what is sent. New ones work."""
        self._muted.update(self._sockets[1::2] if only_frames else self._sockets)

    def _accept(self):
        while True:
            try:
                near, _ = self._listener.accept()
            except OSError:
                return
            if not (server := self.server):
                self.refusals += 1
                near.close()
                continue
            far = socket.create_connection(("127.0.0.1", int(server.address.split(":")[1])))
            self._sockets += near, far
            for ends in (near, far), (far, near):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _forward(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self._muted:
                    sink.sendall(data)
        _hang_up(sink)


def _hang_up(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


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
