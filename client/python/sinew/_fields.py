"""The fields of v1.Block, with arrays in place of bytes. tick.proto says what each means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypedDict

from numpy.typing import ArrayLike

from . import v1


@dataclass(frozen=True)
class Column:
    """What a column has in each row: `shape` numbers of `dtype`, once or for each bone."""

    dtype: str
    shape: tuple[int, ...] = ()
    for_each_bone: bool = False


Flags = Annotated[ArrayLike, Column("u1")]
Integers = Annotated[ArrayLike, Column("<i4")]
Counts = Annotated[ArrayLike, Column("<u4")]
Ids = Annotated[ArrayLike, Column("<u8")]
Floats = Annotated[ArrayLike, Column("<f4")]
Points = Annotated[ArrayLike, Column("<f8", (3,))]
Vectors = Annotated[ArrayLike, Column("<f4", (3,))]
Rotations = Annotated[ArrayLike, Column("<f4", (4,))]
BoneVectors = Annotated[ArrayLike, Column("<f4", (3,), for_each_bone=True)]
BoneRotations = Annotated[ArrayLike, Column("<f4", (4,), for_each_bone=True)]


class Names(TypedDict):
    names: Sequence[str]
    indices: Counts


class Targets(TypedDict, total=False):
    slot: str
    positions: Points
    rotations: Rotations
    space: "v1.Target.Space | str"
    entity: str
    filled: Flags
    entities: Names
    sessions: Ids
    socket: str


class Aimers(TypedDict, total=False):
    directions: Vectors
    targets: Targets
    space: "v1.Target.Space | str"


class Controllers(TypedDict, total=False):
    states: Names
    profiles: Integers
    modes: Names
    abilities: Integers
    stances: Names


class Tags(TypedDict):
    name: str
    values: Flags


class Sockets(TypedDict, total=False):
    name: str
    translations: Vectors
    rotations: Rotations
    scales: Vectors


class Controls(TypedDict, total=False):
    set: str
    solver: str
    processor: str
    weights: Floats
    active: Flags


class Parameters(TypedDict):
    name: str
    values: Floats


class GroundHits(TypedDict, total=False):
    foot: str
    points: Points
    normals: Vectors
    found: Flags


class Plays(TypedDict, total=False):
    layer: str
    states: Names
    at_seconds: Floats
    fade_seconds: float
    once: bool
    stop: Flags
    weights: Floats


class Entities(TypedDict, total=False):
    names: Sequence[str]
    positions: Points
    rotations: Rotations
    scales: Vectors


class Block(TypedDict, total=False):
    ids: Ids
    spawn: str
    shared: v1.SessionUpdate
    root_positions: Points
    root_rotations: Rotations
    root_scales: Vectors
    bones: Sequence[int]
    rotations: BoneRotations
    translations: BoneVectors
    scales: BoneVectors
    targets: Sequence[Targets]
    parameters: Sequence[Parameters]
    global_weights: Floats
    entities: Entities
    aimers: Aimers
    controllers: Controllers
    tags: Sequence[Tags]
    root_entities: Names
    sockets: Sequence[Sockets]
    controls: Sequence[Controls]
    ground_hits: Sequence[GroundHits]
    stand_on_ground: Flags
    plays: Sequence[Plays]
    pose_weights: Floats
    update_periods: Counts
    levels: Integers
    rotation_format: "v1.RotationFormat | str"
    guarded: Flags
