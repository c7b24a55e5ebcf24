#!/usr/bin/env python3
"""Writes the scenarios of this folder, whose gaits are too many numbers to type."""

import json
import math
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DT = 0.05


def vec(x: float = 0, y: float = 0, z: float = 0) -> Json:
    return {axis: round(value, 3) for axis, value in zip("xyz", (x, y, z)) if round(value, 3)}


def pitch(angle: float) -> list[float]:
    return [round(math.sin(angle / 2), 3), 0, 0, round(math.cos(angle / 2), 3)]


def leg(phase: float, stride: float, bone: float, drop: float, knee: float = 1) -> list[float]:
    """Hip, knee and ankle rotations for a foot that is planted for 60% of each cycle."""
    phase %= 1
    half = 0.3 * stride
    if phase < 0.6:
        ahead, lift = half - stride * phase, 0.0
    else:
        swing = (phase - 0.6) / 0.4
        ahead, lift = -half * math.cos(math.pi * swing), 0.3 * bone * math.sin(math.pi * swing)
    lean = math.atan2(ahead, drop - lift)
    fold = knee * math.acos(min(math.hypot(ahead, drop - lift) / (2 * bone), 1))
    return pitch(-lean - fold) + pitch(2 * fold) + pitch(lean - fold)


def ribbon(name: str, profile: list[tuple[float, float]]) -> Json:
    """A strip 2 m wide that follows (z, height) points."""
    quads = [(2 * i, 2 * i + 1, 2 * i + 2, 2 * i + 3) for i in range(len(profile) - 1)]
    return {
        "name": name,
        "vertices": [round(n, 3) for z, y in profile for x in (-1, 1) for n in (x, y, z)],
        "triangles": [n for a, b, c, d in quads for n in (a, c, b, b, c, d)],
    }


def steps_and_slope() -> Json:
    steps = [(1 + 0.4 * i, 0.15 * (i + rise)) for i in range(4) for rise in (0, 1)]
    level = ribbon("steps and slope", [(-1, 0), *steps, (3.2, 0.6), (4.85, 0), (7, 0)])
    legs = [14, 15, 16, 18, 19, 20]
    arms = {7: -1, 11: 1}
    ticks: list[Json] = []
    for i in range(150):
        z = 0.8 * DT * i
        height = min(max((z - 0.7) * 0.375, 0), 0.6, max((4.85 - z) * 0.364, 0))
        phase = z / 0.8
        rotations = leg(phase, 0.8, 0.42, 0.8) + leg(phase + 0.5, 0.8, 0.42, 0.8)
        rotations += [n for way in arms.values() for n in (0, 0, 0.6 * way, 0.8)]
        pose = {
            "bones": legs + list(arms),
            "rotations": rotations,
            "named": {"hips": {"translation": vec(y=0.94)}},
        }
        update = {"id": 1, "root": {"translation": vec(y=height, z=z)}, "pose": pose}
        ticks.append({"dt": DT, "updates": [update]})
    ticks[0]["spawn"] = [{"id": 1, "rig": "walker"}]
    solver = {"humanoid": {"grounding": {"half_life_seconds": 0.04, "foot_lock": {}}}}
    return {
        "imports": [{"rig": "walker", "path": "builtin:mannequin"}],
        "scene": {
            "rigs": {"walker": {"sets": [{"name": "body", "solvers": [solver]}]}},
            "ground": {"meshes": [level]},
        },
        "ticks": ticks,
    }


def animal_on_a_hill() -> Json:
    def bone(name: str, parent: str, **offset: float) -> Json:
        return {"name": name, "parent": parent, "rest": {"translation": vec(**offset)}}

    bones = [
        bone("rump", "", y=0.48, z=-0.35),
        bone("chest", "rump", z=0.7),
        bone("head", "chest", y=0.2, z=0.2),
        bone("nose", "head", y=-0.04, z=0.18),
        bone("tail", "rump", y=0.12, z=-0.3),
    ]
    # Each leg's side, what it hangs from, the way that its knee points, and its phase.
    legs = {
        "frontLeft": (0.12, "chest", -1, 0.0),
        "frontRight": (-0.12, "chest", -1, 0.5),
        "hindLeft": (0.12, "rump", 1, 0.5),
        "hindRight": (-0.12, "rump", 1, 0.0),
    }
    for name, (side, parent, _, _) in legs.items():
        bones += [
            bone(name + "Hip", parent, x=side),
            bone(name + "Knee", name + "Hip", y=-0.25),
            bone(name + "Paw", name + "Knee", y=-0.25),
        ]
    grounder = {
        "grounding": {"foot_height": 0.04},
        "legs": [
            {"root": name + "Hip", "tip": name + "Paw", "bend_hint": vec(z=knee)}
            for name, (_, _, knee, _) in legs.items()
        ],
    }
    hill = {
        "name": "hill",
        "origin": vec(x=-2.4, z=-4),
        "columns": 13,
        "column_step": vec(x=0.4),
        "row_step": vec(z=0.4),
        "heights": [
            round(0.9 * math.exp(-((0.4 * column - 2.4) ** 2 + (0.4 * row - 4) ** 2) / 3.5), 3)
            for row in range(21)
            for column in range(13)
        ],
    }
    ticks: list[Json] = []
    for i in range(120):
        z = -3 + DT * i
        rotations = [
            n for _, _, knee, phase in legs.values() for n in leg(z / 0.6 + phase, 0.6, 0.25, 0.44, knee)
        ]
        pose = {"bones": list(range(5, 17)), "rotations": rotations}
        update = {"id": 1, "root": {"translation": vec(x=0.5, z=z)}, "pose": pose}
        ticks.append({"dt": DT, "updates": [update]})
    ticks[0]["spawn"] = [{"id": 1, "rig": "animal"}]
    ticks[0]["updates"][0]["stand_on_ground"] = True
    rig = {"bones": bones, "sets": [{"name": "legs", "solvers": [{"grounder": grounder}]}]}
    return {"scene": {"rigs": {"animal": rig}, "ground": {"height_fields": [hill]}}, "ticks": ticks}


def write(name: str, scenario: Json) -> None:
    """One line for the scene, and one for each tick."""
    ticks = ",\n".join(json.dumps(tick, separators=(",", ":")) for tick in scenario.pop("ticks"))
    text = f'{json.dumps(scenario)[:-1]},\n"ticks": [\n{ticks}\n]}}\n'
    Path(__file__).with_name(name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write("steps_and_slope.json", steps_and_slope())
    write("animal_on_a_hill.json", animal_on_a_hill())
