"""Checks Sinew's FBX reader and `sinew export` against Blender and Khronos's glTF validator.

Usage: exchange.py BIN_FOLDER VALIDATOR_FOLDER [PART_OF_A_NAME]
"""

import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
ASSETS = HERE.parents[2] / "shared/assets"
MOST_DEGREES = 0.1
MOST_SHARE_OF_SIZE = 1e-3
# Each with the scale to import it at.
MODELS = {
    "Rogue.glb": 1,
    "CesiumMan.glb": 1,
    "Fox.glb": 0.01,
    "cryptovoxels.vrm": 1,
    "quaternius/AnimationLibrary_Godot_Standard.gltf": 1,
    "fbx/maya_kenney_character_7700_binary.fbx": 0.5,
    "accad/Male1_B3_Walk.bvh": 0.01,
}
VALIDATE = """
const bytes = new Uint8Array(require('fs').readFileSync(process.argv[1]));
require('gltf-validator').validateBytes(bytes).then((r) => console.log(JSON.stringify(r.issues)));
"""

Json = dict[str, Any]
Matrix = NDArray[np.float64]


@dataclass
class Check:
    """A file for Blender to open, and where Sinew has its bones at each moment."""

    name: str
    path: Path
    moments: list[tuple[str, float]]
    poses: list[dict[str, Matrix]]
    has_mesh: bool = False


def sinew(*arguments: object) -> str:
    command = [f"{sys.argv[1]}/sinew", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def matrix_of(transform: Json) -> Matrix:
    def numbers(part: str, keys: str, default: list[int]) -> list[float]:
        return [transform[part].get(key, 0) for key in keys] if part in transform else [*default]

    x, y, z, w = numbers("rotation", "xyzw", [0, 0, 0, 1])
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (w * cross + cross @ cross)
    matrix[:3, :3] *= numbers("scale", "xyz", [1, 1, 1])
    matrix[:3, 3] = numbers("translation", "xyz", [0, 0, 0])
    return matrix


def world_frames(rig: Json, result: Json) -> dict[str, Matrix]:
    """By matrices, since a result's own world transforms leave out shear."""
    frames = {name: matrix_of(top) for name, top in result["world"].items()}
    for i, bone in enumerate(rig["bones"]):
        local = {
            part: dict(zip(keys, result["pose"][f"{part}s"][len(keys) * i :], strict=False))
            for part, keys in (("translation", "xyz"), ("rotation", "xyzw"), ("scale", "xyz"))
        }
        if "parent" in bone:
            frames[bone["name"]] = frames[bone["parent"]] @ matrix_of(local)
    return frames


def play(path: Path, model: Json, rig: Json, ticks: list[Json]) -> list[list[dict[str, Matrix]]]:
    """Writes the scenario at `path`. Returns the world frames of each session at each tick."""
    sets = [{"solvers": [{"humanoid": {}}]}] if "roles" in rig else []
    output = {"bones": "ALL", "world": [b["name"] for b in rig["bones"] if "parent" not in b]}
    scene = {"rigs": {"r": {"sets": sets}}, "output": output}
    path.write_text(
        json.dumps({"imports": [{"rig": "r", **model}], "scene": scene, "ticks": ticks})
    )
    return [
        [world_frames(rig, session) for session in sessions]
        for sessions in (json.loads(line)["sessions"] for line in sinew("run", path).splitlines())
    ]


def fbx_check(path: Path, folder: Path) -> Check:
    """Between keys Blender blends quaternions in another way, so this takes the keys' times."""
    rig = json.loads(sinew("import", path, "--no-roles"))
    moments = [
        (clip["name"], seconds)
        for clip in rig.get("clips", [])
        for seconds in max(
            (t.get("rotation", {}).get("times", []) for t in clip["tracks"]), key=len
        )
    ]
    ticks: list[Json] = [
        {"dt": 0, "updates": [{"id": 1, "play": [{"state": clip, "at_seconds": t, "once": True}]}]}
        for clip, t in moments
    ] or [{}]
    ticks[0]["spawn"] = [{"id": 1, "rig": "r"}]
    frames = play(folder / "fbx.json", {"path": str(path)}, rig, ticks)
    return Check(path.name, path, moments or [("", 0)], [frame[0] for frame in frames])


def export_checks(model: str, scale: float, folder: Path) -> list[Check]:
    """Two sessions play clips and walk in circles, and IK leads a hand."""
    rig = json.loads(sinew("import", model, "--scale", scale))
    clips = [clip["name"] for clip in rig.get("clips", [])]

    def update(session: int, tick: int) -> Json:
        turn = session + tick / 20
        root = {
            "translation": {"x": session * math.cos(turn), "z": math.sin(turn)},
            "rotation": {"y": math.sin(turn / 2), "w": math.cos(turn / 2)},
        }
        hand = {
            "position": {"x": 0.3, "y": 1 + 0.2 * math.sin(turn), "z": 0.3},
            "space": "CHARACTER",
        }
        plays = [{"state": clips[session % len(clips)]}] if clips and tick == 0 else []
        targets = {"leftHand": hand} if "roles" in rig else {}
        return {"id": session, "root": root, "play": plays, "targets": targets}

    ticks: list[Json] = [{"updates": [update(1, k), update(2, k)]} for k in range(40)]
    ticks[0]["spawn"] = [{"id": session, "rig": "r"} for session in (1, 2)]
    stem = Path(model.removeprefix("builtin:")).stem
    scenario = folder / f"{stem}.json"
    frames = play(scenario, {"path": model, "scale": scale}, rig, ticks)[::6]
    moments = [("", k / 10) for k in range(len(frames))]
    both = [
        {f"session_{i + 1}_{name}": m for i, pose in enumerate(frame) for name, m in pose.items()}
        for frame in frames
    ]
    checks = []
    for name, flags, poses in (
        (f"{stem}.glb", [], both),
        (f"{stem}.bvh", [], both),
        (f"{stem}_2.bvh", ["--session", "2"], [frame[1] for frame in frames]),
    ):
        sinew("export", scenario, "-o", folder / name, *flags)
        has_mesh = name.endswith(".glb") and not model.endswith((".bvh", "mannequin"))
        checks.append(Check(f"export {name}", folder / name, moments, poses, has_mesh))
    return checks


def degrees_between(a: Matrix, b: Matrix) -> float:
    a, b = (m[:3, :3] / np.linalg.norm(m[:3, :3], axis=0) for m in (a, b))
    return math.degrees(2 * math.asin(min(1, float(np.linalg.norm(a - b)) / math.sqrt(8))))


def judge(check: Check, answers: list[Json]) -> bool:
    theirs = [{name: np.array(m) for name, m in a["bones"].items()} for a in answers]
    # Blender makes objects, and not bones, of the nodes above a skeleton.
    names = [name for name in check.poses[0] if name in theirs[0]]
    size = float(np.ptp([m[:3, 3] for m in check.poses[0].values()], axis=0).max())
    degrees = share = 0.0
    for name in names:
        # It gives the bones of a glTF or a BVH axes of its own, and keeps those of an FBX.
        own_axes = np.linalg.inv(check.poses[0][name]) @ theirs[0][name]
        axes = np.eye(4) if check.path.suffix == ".fbx" else own_axes
        for ours, pose in zip(check.poses, theirs, strict=True):
            if np.linalg.det(ours[name]) > 0:  # Its bones cannot mirror.
                degrees = max(degrees, degrees_between(ours[name] @ axes, pose[name]))
            share = max(share, float(np.linalg.norm(ours[name][:3, 3] - pose[name][:3, 3])) / size)
    good = len(names) > len(check.poses[0]) / 2
    good &= degrees <= MOST_DEGREES and share <= MOST_SHARE_OF_SIZE
    line = f"{len(names)} bones at {len(answers)} times"
    line += f", {degrees:.4f} degrees, {share:.1e} of its size"
    if check.has_mesh:
        places = [check.poses[-1][name][:3, 3] for name in names]
        box = np.array(answers[-1]["mesh_box"] or math.nan)
        gap = float(np.abs(box - [np.min(places, 0), np.max(places, 0)]).max())
        good &= gap < size / 2
        line += f", the mesh's box {gap:.2f} m from the bones'"
    if check.path.suffix == ".glb":
        report = subprocess.check_output(["node", "-e", VALIDATE, check.path], cwd=sys.argv[2])
        issues = json.loads(report)
        codes = sorted({issue["code"] for issue in issues["messages"] if issue["severity"] < 2})
        good &= issues["numErrors"] == 0
        line += f", {issues['numErrors']} errors and {issues['numWarnings']} warnings {codes or ''}"
    print("ok    " if good else "FAILED", f"{check.name}: {line}")
    return good


def main(folder: Path, wanted: str) -> bool:
    models = {
        str(ASSETS / name): scale for name, scale in MODELS.items() if (ASSETS / name).exists()
    }
    # Blender reads no ASCII FBX. tests/viewer/three_test.ts has those.
    files = [
        path for path in sorted(ASSETS.glob("fbx/*.fbx")) if path.read_bytes()[:7] == b"Kaydara"
    ]
    checks = [fbx_check(path, folder) for path in files if wanted in str(path)]
    for model, scale in {"builtin:mannequin": 1, **models}.items():
        checks += export_checks(model, scale, folder) if wanted in model else []

    jobs, answers = folder / "jobs.json", folder / "answers.json"
    jobs.write_text(json.dumps([{"path": str(c.path), "moments": c.moments} for c in checks]))
    blender = [
        "blender",
        "--background",
        "--factory-startup",
        "--python-exit-code",
        "1",
        "--python",
    ]
    script = [str(HERE / "blender_poses.py"), "--", str(jobs), str(answers)]
    subprocess.run([*blender, *script], stdout=subprocess.DEVNULL, check=True)
    verdicts = list(map(judge, checks, json.loads(answers.read_text())))
    return bool(verdicts) and all(verdicts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch), "".join(sys.argv[3:])) else 1)
