"""Which of a crowd's scenes has each agent, and which agents should move. It sends nothing."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

# `goal` is the scene that an agent is on its way to, and otherwise its own.
AGENT = np.dtype([("id", "<u8"), ("rig", "<i4"), ("scene", "<i4"), ("goal", "<i4")])
Agents = NDArray[Any]

_MOST_MOVES = 1000  # At one time, since each state is a message of its own.
_UNEVEN = 0.25  # Of the mean: a greater difference between two scenes is evened out.
_SPARSE = 0.75  # A scene is given up once the others would be no fuller than this.


class Roster:
    """No scene ever has more than `scene_size` agents, counting those on their way to it."""

    def __init__(self, scene_size: int) -> None:
        self.agents: Agents = np.empty(0, AGENT)  # By rising id.
        self._scene_size = scene_size

    def keep_only(self, ids: NDArray[np.uint64]) -> Agents:
        """Returns the others."""
        stays = np.isin(self.agents["id"], ids, assume_unique=True)
        gone: Agents = self.agents[~stays]
        self.agents = self.agents[stays]
        return gone

    def scenes_wanted(self, agents: int, scenes: int, least: int) -> int:
        """How many should hold so many agents, if there are `scenes` now."""
        places = agents + len(self.moving())
        sparse = places <= _SPARSE * self._scene_size * (scenes - 1)
        return max(math.ceil(places / self._scene_size), scenes - sparse, least)

    def add(self, ids: NDArray[np.uint64], rigs: NDArray[np.int32], scenes: int) -> Agents:
        """Fills the emptiest of the first `scenes` to one level. `ids` are new, and rise."""
        counts = self.counts(scenes)[:scenes]
        level = math.ceil((len(ids) + counts.sum()) / scenes)
        while (room := np.maximum(level - counts, 0)).sum() - len(ids) >= np.count_nonzero(room):
            level -= (room.sum() - len(ids)) // np.count_nonzero(room)
        added = np.empty(len(ids), AGENT)
        added["id"], added["rig"] = ids, rigs
        added["scene"] = added["goal"] = np.repeat(np.arange(scenes), room)[: len(ids)]
        self.agents = np.insert(self.agents, np.searchsorted(self.agents["id"], ids), added)
        return added

    def start_moves(self, scenes: int) -> Agents:
        """Picks agents to leave a scene past the first `scenes`, or else the fullest."""
        counts = self.counts(scenes)
        goal = int(counts[:scenes].argmin())
        source = len(counts) - 1 if len(counts) > scenes else int(counts.argmax())
        surplus = counts[source] - counts[goal]
        if source >= scenes:
            count = self._scene_size - counts[goal]
        else:
            count = surplus // 2 if surplus > _UNEVEN * counts.mean() else 0
        if count == 0 or len(self.moving()):
            return self.agents[:0]
        rows = np.flatnonzero(self.agents["scene"] == source)[: min(count, _MOST_MOVES)]
        self.agents["goal"][rows] = goal
        return self.agents[rows]

    def finish_moves(self, ids: NDArray[np.uint64]) -> Agents:
        """Returns those of them that are still here, as they were."""
        rows = np.flatnonzero(np.isin(self.agents["id"], ids) if len(ids) else ())
        moved: Agents = self.agents[rows]
        self.agents["scene"][rows] = moved["goal"]
        return moved

    def moving(self) -> Agents:
        """Those on their way."""
        agents: Agents = self.agents[self.agents["goal"] != self.agents["scene"]]
        return agents

    def counts(self, least: int) -> NDArray[np.intp]:
        """The places taken in each scene, up to the last that has any, or the first `least`."""
        places = np.concatenate([self.agents["scene"], self.moving()["goal"]])
        return np.bincount(places, minlength=least)
