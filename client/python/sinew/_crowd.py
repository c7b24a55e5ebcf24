"""A crowd of any size, spread over as many scenes as it needs.

Every scene gets every tick, so all have the same rigs, ground, entities and tick number, and an
agent gives the same bits in any of them. A new scene is a copy of the emptiest, less its agents. An
agent that is to move returns its state with its next result, and the tick after that ends it in one
scene and restores it in the other. All of this is in ticks and frames, so a server that fails
meanwhile loses no agent and doubles none.
"""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import v1
from ._blocks import make_block
from ._crowd_columns import cut_rows, join_results
from ._crowd_roster import Agents, Roster
from ._errors import Error, Status, invalid, quoted
from ._messages import Fields, message_of
from ._options import RemoteSceneOptions
from ._remote_scene import Addresses, RemoteScene
from ._results import read_block
from .v1._arrays import ResultArrays

_SHARED_FIELDS = "rigs", "ground", "remove_ground", "entities", "remove_entities", "vectors"
_NOT_IN_COLUMNS = "diagnostics", "shapes", "state", "hitboxes", "changed_only"


@dataclass(frozen=True, eq=False)
class CrowdFrame:
    """One tick's results, however many scenes they came from."""

    number: int
    results: Mapping[str, ResultArrays]
    """For each rig, its agents that were updated, by rising id."""
    rows: Mapping[str, NDArray[np.intp]]
    """For each rig, where those agents are in the `ids` that were given."""
    checksum: int
    """The Frame.checksum that one scene of them all would give."""
    problems: Sequence[v1.Problem]
    violations: Sequence[v1.Violation]


class Crowd:
    """Arrays of ids, positions and velocities in, and arrays of poses out. It comes from `open`.

    One thread at a time may use it.
    """

    def __init__(
        self,
        addresses: Sequence[str],
        scene: v1.Scene,
        options: RemoteSceneOptions | None,
        scene_size: int,
    ) -> None:
        self._addresses = addresses
        self._description = scene
        self._options = options
        self._roster = Roster(scene_size)
        self._rig_names = list(scene.rigs)  # Agents hold indices into it, so it only grows.
        self._states: dict[int, bytes] = {}  # Of those that the next tick moves.
        self._scenes: list[RemoteScene] = []
        self._id = scene.id or f"crowd-{secrets.token_hex(8)}"
        self._opened = self._number = self._moves = 0
        self._least_scenes = self._wanted_scenes = 1

    @classmethod
    def open(
        cls,
        addresses: Addresses,
        scene: v1.Scene | Fields,
        options: RemoteSceneOptions | None = None,
        *,
        scene_size: int = 10_000,
    ) -> Self:
        """Each of its scenes is as `scene` describes, and has at most `scene_size` agents."""
        description = v1.Scene()
        description.CopyFrom(message_of(v1.Scene, scene, "scene"))
        description.output.form = v1.Output.BLOCKS
        for name in _NOT_IN_COLUMNS:
            if getattr(description.output, name):
                raise invalid(
                    f"conflict: scene.output.{name}: a crowd returns a row of columns for each "
                    "agent that updates; leave it out, or use a RemoteScene"
                )
        listed = [addresses] if isinstance(addresses, str) else list(addresses)
        crowd = cls(listed, description, options, _count(scene_size, "scene_size"))
        crowd._open_scenes(1)
        return crowd

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Deletes its scenes."""
        while self._scenes:
            self._scenes.pop().close()

    @property
    def scene_sizes(self) -> dict[str, int]:
        """How many agents each scene has, by its id."""
        counts = np.bincount(self._roster.agents["scene"], minlength=len(self._scenes))
        return dict(zip((scene.id for scene in self._scenes), counts.tolist(), strict=False))

    @property
    def moves(self) -> int:
        """How many times an agent has gone from one scene to another."""
        return self._moves

    def spread(self, scenes: int) -> None:
        """From the next step on it keeps at least so many scenes, such as for more servers."""
        self._least_scenes = _count(scenes, "scenes")

    def step(
        self,
        ids: ArrayLike,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        *,
        dt: float = 1 / 60,
        rigs: str | ArrayLike | None = None,
        changes: v1.Tick | Fields | None = None,
        **columns: Any,
    ) -> CrowdFrame:
        """One tick for everyone in `ids`. An id that is new is spawned, and one left out is ended.

        `rigs` names the new agents' rig, or has a name for each id. `changes` is a tick that sets
        rigs, ground, entities or vectors. `columns` are any others of `make_block`.
        """
        if not self._scenes:
            raise Error(Status.FAILED_PRECONDITION, "scene-closed: it was closed; open another")
        given = {"root_positions": positions, "velocities": velocities}
        columns |= {name: array for name, array in given.items() if array is not None}
        block = make_block(ids=ids, **columns)
        shared = _shared_tick(changes, dt)
        _check_block(block)
        listed = np.frombuffer(block.ids, "<u8")
        order = _rising_order(listed)
        rising = listed[order]
        is_known = np.array_equal(rising, self._roster.agents["id"])
        is_new = np.zeros(len(rising), bool)
        if not is_known:
            is_new = ~np.isin(rising, self._roster.agents["id"], assume_unique=True)
        rig_names = self._rig_names + [name for name in shared.rigs if name not in self._rig_names]
        new_rigs = _rig_numbers(rigs, rig_names, len(listed), order[is_new])

        # From here on the roster runs ahead of the scenes, and only a whole step makes them agree.
        try:
            self._rig_names = rig_names
            gone = self._roster.agents[:0] if is_known else self._roster.keep_only(rising)
            ticks = self._arrange(shared, gone, rising[is_new], new_rigs)
            scenes = self._roster.agents["scene"]
            picks = [order[scenes == number] for number in range(len(ticks))]
            for tick, part in zip(ticks, cut_rows(block, len(listed), picks), strict=True):
                if part.ids or part.HasField("entities"):
                    tick.blocks.append(part if part.ids else v1.Block(entities=part.entities))
            # All are sent before any is awaited, so that the servers work at once.
            for scene, tick in zip(self._scenes, ticks, strict=True):
                scene.send(tick)
            return self._gather([scene.receive() for scene in self._scenes], shared, rising, order)
        except BaseException:
            self.close()
            raise

    def _open_scenes(self, count: int) -> None:
        """Each starts at the next address, and has the others as spares."""
        snapshot = b""
        if self._number > 0:
            # The last number again applies nothing.
            again = v1.Tick(number=self._number, snapshot=True)
            snapshot = self._scenes[self._emptiest()].step(again).snapshot
        while len(self._scenes) < count:
            first = len(self._scenes) % max(len(self._addresses), 1)
            addresses = [*self._addresses[first:], *self._addresses[:first]]
            self._opened += 1
            self._description.id = id = f"{self._id}-{self._opened}"
            self._scenes.append(
                RemoteScene.restore(addresses, id, snapshot, self._options)
                if snapshot
                else RemoteScene.open(addresses, self._description, self._options)
            )

    def _emptiest(self) -> int:
        return int(self._roster.counts(len(self._scenes)).argmin())

    def _arrange(
        self, shared: v1.Tick, gone: Agents, new: NDArray[np.uint64], new_rigs: NDArray[np.int32]
    ) -> list[v1.Tick]:
        """A tick for each scene, with all that ends, spawns and moves agents."""
        roster, before = self._roster, len(self._scenes)
        wanted = roster.scenes_wanted(len(roster.agents) + len(new), before, self._least_scenes)
        self._wanted_scenes = wanted
        copied: list[int] = []
        if wanted > before:
            everyone = np.concatenate([roster.agents, gone])
            copied = everyone["id"][everyone["scene"] == self._emptiest()].tolist()
            self._open_scenes(wanted)
        ticks = [v1.Tick(despawn=copied if n >= before else ()) for n in range(len(self._scenes))]
        for tick in ticks:
            tick.MergeFrom(shared)
        for number in np.unique(gone["scene"]):
            ticks[number].despawn.extend(gone["id"][gone["scene"] == number].tolist())

        # A state is of the rig as it was. Those agents return another with their next result.
        states, self._states = ({} if shared.rigs else self._states), {}
        for id, rig, scene, goal in roster.finish_moves(np.fromiter(states, "<u8")).tolist():
            ticks[scene].despawn.append(id)
            ticks[goal].spawn.add(id=id, rig=self._rig_names[rig])
            ticks[goal].updates.add(id=id, restore=states[id])
            self._moves += 1
        if len(new):
            added = roster.add(new, new_rigs, wanted)
            for scene, rig in np.unique(added[["scene", "rig"]]).tolist():
                ids = added["id"][(added["scene"] == scene) & (added["rig"] == rig)]
                # With a velocity, every agent returns its root, so all blocks have those columns.
                still = v1.SessionUpdate(velocity=v1.Vec3())
                ticks[scene].blocks.add(ids=ids.tobytes(), spawn=self._rig_names[rig], shared=still)
        if len(leaving := roster.start_moves(wanted)):
            asking = ticks[leaving["scene"][0]].blocks.add(ids=leaving["id"].tobytes())
            asking.shared.output.CopyFrom(self._description.output)
            asking.shared.output.state = True
        return ticks

    def _gather(
        self,
        frames: Sequence[v1.Frame],
        shared: v1.Tick,
        rising: NDArray[np.uint64],
        order: NDArray[np.intp],
    ) -> CrowdFrame:
        self._number = frames[0].number
        description = self._description
        for name, rig in shared.rigs.items():
            description.rigs[name].CopyFrom(rig)
        parts = defaultdict(list)
        for frame in frames:
            self._states |= {result.id: result.state for result in frame.sessions}
            for block in frame.blocks:
                parts[block.rig].append(read_block(block))
        results = {
            name: join_results(parts[name], description.rigs[name], description.output)
            for name in sorted(parts)
        }
        problems = _problems_of(frames)
        while len(self._scenes) > len(self._roster.counts(self._wanted_scenes)):
            self._scenes.pop().close()
        violations = [each for frame in frames for each in frame.violations]
        return CrowdFrame(
            number=self._number,
            results=results,
            rows={name: order[rising.searchsorted(each.ids)] for name, each in results.items()},
            checksum=sum(frame.checksum for frame in frames) % 2**64,
            problems=problems,
            violations=sorted(violations, key=lambda each: each.session),
        )


def _count(number: int, name: str) -> int:
    if not isinstance(number, int | np.integer) or number < 1:
        raise invalid(f"out-of-range: {name}: it is {number!r}; give a whole number, 1 or more")
    return int(number)


def _shared_tick(changes: v1.Tick | Fields | None, dt: float) -> v1.Tick:
    tick = v1.Tick()
    tick.CopyFrom(message_of(v1.Tick, changes or {}, "changes"))
    for field, _ in tick.ListFields():
        if field.name not in _SHARED_FIELDS:
            raise invalid(
                f"conflict: changes.{field.name}: every scene gets these; give only "
                f"{', '.join(_SHARED_FIELDS)}"
            )
    tick.MergeFrom(message_of(v1.Tick, {"dt": dt}, "step"))
    return tick


def _check_block(block: v1.Block) -> None:
    shared = block.shared
    if block.spawn or shared.rig or shared.restore or shared.HasField("output"):
        raise invalid(
            "conflict: spawn, shared.rig, shared.restore and shared.output are the crowd's own to "
            "set; name new agents' rigs in `rigs`"
        )
    columns = [*block.targets, block.aimers.targets]
    targets = [*shared.targets.values(), shared.aimer.target]
    if any(each.sessions for each in columns) or any(each.session for each in targets):
        raise invalid(
            "conflict: targets: the session that an agent follows may be in another scene; give "
            "its position, or follow an entity"
        )


def _rising_order(ids: NDArray[np.uint64]) -> NDArray[np.intp]:
    order = ids.argsort(kind="stable")
    rising = ids[order]
    if len(rising) and rising[0] == 0:
        raise invalid("missing: ids: an id cannot be 0; number the agents from 1")
    if len(twice := rising[1:][rising[1:] == rising[:-1]]):
        raise invalid(f"duplicate: ids: {twice[0]} is there twice; give each agent its own")
    return order


def _rig_numbers(
    rigs: str | ArrayLike | None, known: Sequence[str], count: int, rows: NDArray[np.intp]
) -> NDArray[np.int32]:
    """For each of `rows`, the index in `known` of its rig."""
    if not len(rows):
        return np.empty(0, np.int32)
    choice = ", ".join(map(quoted, sorted(known))) or "a rig, once the scene has one"
    if rigs is None and len(known) != 1:
        raise invalid(f"missing: rigs: new agents need one; give {choice}")
    given = np.asarray(known[0] if rigs is None else rigs, dtype=str)
    if given.shape not in ((), (count,)):
        raise invalid(f"wrong-length: rigs: its shape is {given.shape}; give ({count},), or a name")
    names, indices = np.unique(np.broadcast_to(given, count)[rows], return_inverse=True)
    for name in set(names.tolist()) - set(known):
        raise invalid(f"unknown-rig: rigs: there is no rig {quoted(name)}; give {choice}")
    return np.array([known.index(name) for name in names], np.int32)[indices]


def _problems_of(frames: Iterable[v1.Frame]) -> list[v1.Problem]:
    """What is no agent's comes from every scene, and is listed once."""
    problems = {each.SerializeToString(): each for frame in frames for each in frame.problems}
    for problem in problems.values():
        if problem.code == "limit-exceeded" and re.match(r"spawn|blocks\[\d+\].ids", problem.path):
            raise Error(
                Status.RESOURCE_EXHAUSTED,
                f"limit-exceeded: a scene has no room for its agents: {problem.message}; or open "
                "the crowd with a smaller scene_size",
            )
    return sorted(problems.values(), key=lambda each: each.session)
