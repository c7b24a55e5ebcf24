"""Runs in Blender: opens files with its importers, and writes where their bones are at given times.

Usage: blender --background --factory-startup --python blender_poses.py -- JOBS.json ANSWERS.json
A job has a `path`, and `moments`: pairs of a take's name and seconds. Matrices have +Y up.
"""

import builtins
import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy
from mathutils import Matrix

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
FBX_TICKS_A_SECOND = 46186158000

# Blender 3.4's importers are older than Debian's numpy and Python.
numpy.bool = bool
plain_open = builtins.open
builtins.open = lambda path, mode="r", *more, **named: plain_open(
    path, mode.replace("U", ""), *more, **named
)


def take_starts(path: str) -> dict[str, float]:
    from io_scene_fbx import parse_fbx

    starts = {}
    objects = next(record for record in parse_fbx.parse(path)[0].elems if record.id == b"Objects")
    for take in (record for record in objects.elems if record.id == b"AnimationStack"):
        values = {p.props[0]: p.props[-1] for table in take.elems for p in table.elems}
        name = take.props[1].split(b"\0")[0].decode()
        starts[name] = values.get(b"LocalStart", 0) / FBX_TICKS_A_SECOND
    return starts


def load(path: str) -> dict[str, float]:
    """Returns the second at which each take starts."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 60
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0, use_custom_props=False)
        return take_starts(path)
    if path.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path, frame_start=1)
        return {"": 1 / 60}
    bpy.ops.import_scene.gltf(filepath=path)
    return {}


def choose_take(take: str) -> None:
    """The FBX importer calls its actions "object|take|layer"."""
    for item in bpy.data.objects:
        for action in bpy.data.actions:
            if f"{action.name}|".startswith(f"{item.name}|{take}|"):
                item.animation_data_create().action = action


def pose_at(seconds: float) -> dict[str, Any]:
    scene = bpy.context.scene
    frame = round(seconds * scene.render.fps / scene.render.fps_base, 3)
    scene.frame_set(int(frame // 1), subframe=frame % 1)
    bones = {}
    for item in bpy.data.objects:
        top = item
        while top.parent:
            top = top.parent
        for bone in item.pose.bones if item.pose else []:
            matrix = [list(row) for row in Y_UP @ item.matrix_world @ bone.matrix]
            bones[bone.name] = bones[f"{top.name}_{bone.name}"] = matrix
    graph = bpy.context.evaluated_depsgraph_get()
    points = [
        list(Y_UP @ item.matrix_world @ vertex.co)
        for item in bpy.data.objects
        if item.type == "MESH"
        for vertex in item.evaluated_get(graph).data.vertices
    ]
    box = [numpy.min(points, 0).tolist(), numpy.max(points, 0).tolist()] if points else None
    return {"bones": bones, "mesh_box": box}


def answer(job: dict[str, Any]) -> list[dict[str, Any]]:
    starts = load(job["path"])
    poses = []
    for take, seconds in job["moments"]:
        choose_take(take)
        poses.append(pose_at(starts.get(take, 0) + seconds))
    return poses


jobs, answers = map(Path, sys.argv[-2:])
answers.write_text(json.dumps([answer(job) for job in json.loads(jobs.read_text())]))
