"""Kills, freezes and drains servers behind HAProxy while matches play. No frame may be lost, come
twice, or differ from the embedded engine's.

The seed fixes the matches and the order of the faults, but not where in a tick each one falls.
"""

import argparse
import random
import shutil
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from cluster import BrokenPromiseError, Cluster, Server, wait_until
from players import PlainScene, Player, StepPlayer, StreamPlayer
from script import HISTORY_TICKS, Script, write_script

MOST_AHEAD = 2
TAKEN_UP = "sinew_scenes_taken_up_total"


@dataclass(frozen=True)
class Load:
    """Some matches, and the waits in seconds that suit their size."""

    name: str
    scripts: list[Script]
    period: float  # Between ticks.
    silence: float  # After which the clients and the proxy give a server up.
    drain_grace: float


def wait_for_frames(players: Sequence[Player], count: int = MOST_AHEAD + 2) -> None:
    """By default, enough that each player has had an answer to a tick that it has yet to send."""
    goals = [player.frames() + count for player in players]
    wait_until(
        lambda: min(p.frames() - goal for p, goal in zip(players, goals, strict=True)) >= 0,
        "every match to play on",
    )


def first_with_a_stream(servers: Sequence[Server]) -> Server:
    return wait_until(
        lambda: next((server for server in servers if server.metric("sinew_streams")), None),
        "a server to have a stream",
    )


def drain(server: Server) -> None:
    server.send(signal.SIGTERM)
    if (code := server.wait()) != 0:
        raise BrokenPromiseError(f"the drain of {server.name} ended with the exit code {code}")


@dataclass(frozen=True)
class Fault:
    """Each method strikes the server, and leaves it running again."""

    server: Server
    players: Sequence[Player]
    moment: float  # For those that have two steps, the seconds between them.

    def kill(self) -> None:
        self.server.kill()
        self.server.start()

    def drain(self) -> None:
        drain(self.server)
        self.server.start()

    def drain_and_kill(self) -> None:
        self.server.send(signal.SIGTERM)
        time.sleep(self.moment)
        self.kill()

    def drain_in_haste(self) -> None:
        """A second signal ends the streams, so their scenes go to the store."""
        self.server.send(signal.SIGTERM)
        time.sleep(self.moment / 2)
        self.drain()

    def freeze_briefly(self) -> None:
        """It wakes before its clients leave, or as they do."""
        self.server.send(signal.SIGSTOP)
        time.sleep(2 * self.moment)
        self.server.send(signal.SIGCONT)

    def freeze(self) -> None:
        """It wakes with stale copies of its scenes, and with late messages for them."""
        self.server.send(signal.SIGSTOP)
        wait_for_frames(self.players)
        self.server.send(signal.SIGCONT)


FAULTS: list[Callable[[Fault], None]] = [
    *2 * [Fault.kill, Fault.drain, Fault.freeze],
    *(Fault.drain_and_kill, Fault.drain_in_haste, Fault.freeze_briefly),
]


def strike_at_random(cluster: Cluster, load: Load, count: int, dice: random.Random) -> str:
    # Dealt from a shuffled pack, so that even a few faults are of every kind.
    faults = (FAULTS * count)[:count]
    dice.shuffle(faults)
    with ExitStack() as stack:
        players = [
            stack.enter_context(
                StreamPlayer(
                    f"match{n}",
                    cluster.address,
                    script,
                    load.period,
                    load.silence,
                    ahead=n % (MOST_AHEAD + 1),
                )
            )
            for n, script in enumerate(load.scripts)
        ]
        wait_for_frames(players, HISTORY_TICKS)
        for number, fault in enumerate(faults, 1):
            server = first_with_a_stream(dice.sample(cluster.servers, len(cluster.servers)))
            try:
                fault(Fault(server, players, dice.uniform(0, load.silence)))
                wait_for_frames(players)
                # The next fault may come while this server is still starting.
                cluster.wait_for_proxy(len(cluster.servers) - 1)
            except BrokenPromiseError as broken:
                place = f"fault {number}, {fault.__name__} of {server.name}"
                raise BrokenPromiseError(f"{place}: {broken}") from None
            if number % 100 == 0:
                print(f"  {number} of {count}", flush=True)

    kinds = Counter(fault.__name__.replace("_", " ") for fault in faults)
    pauses = [move.pause for player in players for move in player.moves] or [0]
    return (
        f"{count} faults ({', '.join(f'{n} {kind}' for kind, n in sorted(kinds.items()))}); "
        f"{sum(player.frames() for player in players)} frames; "
        f"{sum(len(player.moves) for player in players)} moves, with a pause of "
        f"{statistics.median(pauses):.2f} s (median) to {max(pauses):.2f} s"
    )


def restart_in_turn(cluster: Cluster, load: Load, rounds: int, dice: random.Random) -> str:
    """Under plain Step clients. Beside those that play on, some are idle until the end, and some
    only read their scene while a server is down, so that the proxy must follow it by that call."""
    with ExitStack() as stack:

        def open_spare_scenes(name: str) -> list[PlainScene]:
            scripts = enumerate(load.scripts[1:])
            scenes = [PlainScene(f"{name}{n}", cluster.address, script) for n, script in scripts]
            for scene in scenes:
                stack.enter_context(closing(scene)).step()
            return scenes

        idle, readers = open_spare_scenes("idle"), open_spare_scenes("reader")
        players = [
            stack.enter_context(StepPlayer(f"match{n}", cluster.address, script, load.period))
            for n, script in enumerate(load.scripts)
        ]
        wait_for_frames(players, HISTORY_TICKS)
        taken_up = 0.0
        for _ in range(rounds):
            for server in dice.sample(cluster.servers, len(cluster.servers)):
                taken_up += server.metric(TAKEN_UP)
                drain(server)
                for scene in readers:
                    scene.look()
                server.start()
                cluster.wait_until_whole()
                wait_for_frames(players)
                for scene in readers:
                    scene.look()
        cluster.restart_store()
        for scene in idle + readers:
            scene.step()

    taken_up += sum(server.metric(TAKEN_UP) for server in cluster.servers)
    if not taken_up:
        raise BrokenPromiseError("no scene went through the store")
    return (
        f"{rounds * len(cluster.servers)} restarts under plain Step clients; "
        f"{sum(player.frames() for player in players)} frames; "
        f"{sum(player.resent for player in players)} ticks sent again; "
        f"{taken_up:.0f} scenes taken up from Redis"
    )


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev chaos", description=__doc__)
    parser.add_argument("--programs", type=Path, default="build/bin", help="has sinewd and sinew")
    for flag, default, meaning in (
        ("--seed", 1, "of the matches and the faults"),
        ("--scenes", 4, "small scenes that play at once"),
        ("--faults", 1000, "among the small scenes"),
        ("--rounds", 3, "of restarting every server under the small scenes"),
        ("--crowd", 20_000, "characters in the large scene"),
        ("--crowd-faults", 20, "under the large scene"),
        ("--crowd-rounds", 1, "of restarting every server under it"),
    ):
        parser.add_argument(
            flag, type=int, default=default, metavar="N", help=f"{meaning}; default {default}"
        )
    arguments = parser.parse_args()
    counts = [value for value in vars(arguments).values() if isinstance(value, int)]
    if min(counts) < 0 or min(arguments.scenes, arguments.crowd) < 1:
        parser.error("--scenes and --crowd are from 1, and the other numbers from 0")
    return arguments


def run(arguments: argparse.Namespace, folder: Path) -> None:
    dice = random.Random(arguments.seed)

    def script(characters: int, length: int) -> Script:
        return write_script(arguments.programs, dice.getrandbits(32), characters, length)

    def put_through(load: Load, faults: int, rounds: int) -> None:
        for trial, count in (strike_at_random, faults), (restart_in_turn, rounds):
            if count == 0:
                continue
            began = time.monotonic()
            place = folder / f"{load.name}-{trial.__name__}"
            with Cluster(arguments.programs, place, load.silence, load.drain_grace) as cluster:
                figures = trial(cluster, load, count, dice)
            print(f"{load.name}: {figures}; {time.monotonic() - began:.0f} s", flush=True)

    small = [script(dice.randint(1, 5), dice.randint(200, 600)) for _ in range(arguments.scenes)]
    put_through(Load("small", small, 0.03, 0.25, 3), arguments.faults, arguments.rounds)
    if arguments.crowd_faults or arguments.crowd_rounds:
        # Long enough that one match lasts through a trial.
        length = HISTORY_TICKS + max(8 * arguments.crowd_faults, 100)
        crowd = Load("crowd", [script(arguments.crowd, length)], 0.5, 4, 25)
        put_through(crowd, arguments.crowd_faults, arguments.crowd_rounds)


def main() -> None:
    arguments = read_arguments()
    # So that the processes are stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))
    folder = Path(tempfile.mkdtemp(prefix="sinew-chaos-"))
    try:
        run(arguments, folder)
    except BrokenPromiseError as broken:
        sys.exit(f"FAILED, with --seed {arguments.seed}: {broken}\nThe logs are in {folder}")
    shutil.rmtree(folder)
    print("Every frame came once, and equals the embedded run's.")


if __name__ == "__main__":
    main()
