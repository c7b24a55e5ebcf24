"""Sends a server ten times the work that it can do, all at once, beside matches that are running.

It fails unless those matches keep 95% of their ticks on time. The server has one core, and the
clients have another.

Usage: overload.py BIN_FOLDER
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import numpy as np

import sinew
from sinew import v1

RATE = 60
OVERLOAD = 10
SECONDS = 10
MATCHES = "--scenes 20 --characters 10 --motion poses --warm-up 2"
LEAST_ON_TIME = 0.95
TOKENS = {"first": "the-first-tenants-token", "second": "the-second-tenants-token"}


@contextmanager
def serving(programs: Path, core: int, tenants: int) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w") as tokens:
        tokens.writelines(
            f"{token} {name} read-write\n" for name, token in list(TOKENS.items())[:tenants]
        )
        tokens.flush()
        flags = "--listen 127.0.0.1:0 --metrics 127.0.0.1:0 --threads 1 --store none --tokens"
        command = ["taskset", "-c", str(core), programs / "sinewd", *flags.split(), tokens.name]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                assert server.stdout is not None
                yield server.stdout.readline().split()[-1]
            finally:
                server.kill()


def opening(rig: v1.Rig, scene_id: str, characters: int) -> v1.Tick:
    output = v1.Output(bones=v1.Output.NONE, form=v1.Output.BLOCKS)
    ground = v1.Ground(planes=[v1.Ground.Plane()])
    walk = v1.SessionUpdate(play=[v1.Play(state="walk")])
    return v1.Tick(
        open=v1.Scene(id=scene_id, rigs={"walker": rig}, output=output, ground=ground),
        blocks=[sinew.make_block(ids=np.arange(1, characters + 1), spawn="walker", shared=walk)],
    )


def load_of(client: sinew.Client, rig: v1.Rig, characters: int) -> float:
    """The share of a core that one such scene takes."""
    client.step(opening(rig, "trial", characters))
    times = []
    for _ in range(30):
        start = time.monotonic()
        client.step(v1.Tick(scene="trial"))
        times.append(time.monotonic() - start)
    client.delete_scene("trial")
    return min(times) * RATE


def insist(channel: grpc.Channel, token: str, first: v1.Tick, end: float) -> bool:
    """Ticks a scene in real time, and says whether it was admitted. It tries once a second."""

    def ticks() -> Iterator[v1.Tick]:
        yield first
        due = time.monotonic()
        while (due := due + 1 / RATE) < end:
            time.sleep(max(0, due - time.monotonic()))
            yield v1.Tick()

    stream = channel.stream_stream("/sinew.v1.IkService/Stream", v1.Tick.SerializeToString)
    while (left := end - time.monotonic()) > 0:
        frames = 0
        try:
            for _ in stream(ticks(), left, [("authorization", f"Bearer {token}")]):
                frames += 1
        except grpc.RpcError as error:
            if error.code() not in (
                grpc.StatusCode.RESOURCE_EXHAUSTED,
                grpc.StatusCode.DEADLINE_EXCEEDED,
            ):
                raise
        if frames > 0:
            return True
        time.sleep(1)
    return False


def share_on_time(programs: Path, address: str, rig: v1.Rig, token: str, characters: int) -> float:
    with sinew.Client.connect(address, sinew.ClientOptions(token=token)) as client:
        count = math.ceil(OVERLOAD / load_of(client, rig, characters))
    ticks = [opening(rig, f"burst-{i}", characters) for i in range(count)]
    flags = f"load --server {address} {MATCHES} --rate {RATE} --seconds {SECONDS + 2} --json"
    environment = {**os.environ, "SINEW_TOKEN": TOKENS["first"]}
    with (
        subprocess.Popen(
            [programs / "sinew", *flags.split()], stdout=subprocess.PIPE, env=environment
        ) as matches,
        grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel,
        ThreadPoolExecutor(count) as burst,
    ):
        time.sleep(2.5)
        end = time.monotonic() + SECONDS
        admitted = sum(burst.map(lambda tick: insist(channel, token, tick, end), ticks))
        run = json.loads(matches.communicate()[0])["runs"][0]
    on_time: float = 1 - run["missed_ticks"] / run["ticks"]
    print(f"{count} scenes of {characters}, {admitted} admitted: {on_time:.1%} on time")
    return on_time


def main(programs: Path) -> int:
    server_core, *other_cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, other_cores)
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        command = [programs / "sinew", "import", "builtin:mannequin", "-o", file.name]
        subprocess.run(command, check=True, capture_output=True)
        rig = v1.Rig.FromString(Path(file.name).read_bytes())
    rig.sets.add().solvers.add().humanoid.grounding.SetInParent()

    shares = []
    for tenants, token in enumerate(TOKENS.values(), 1):
        for characters in 2000, 10_000:
            print("the same tenant" if tenants == 1 else "another tenant", end=", ", flush=True)
            with serving(programs, server_core, tenants) as address:
                shares.append(share_on_time(programs, address, rig, token, characters))
    return 0 if min(shares) >= LEAST_ON_TIME else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
