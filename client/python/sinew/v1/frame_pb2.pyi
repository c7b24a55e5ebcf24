from sinew.v1 import animation_pb2 as _animation_pb2
from sinew.v1 import geometry_pb2 as _geometry_pb2
from sinew.v1 import guard_pb2 as _guard_pb2
from sinew.v1 import hitboxes_pb2 as _hitboxes_pb2
from sinew.v1 import problem_pb2 as _problem_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FootDiagnostics(_message.Message):
    __slots__ = ["bone", "grounded", "locked", "rays", "sole"]
    class Ray(_message.Message):
        __slots__ = ["end", "hit", "normal", "start"]
        END_FIELD_NUMBER: _ClassVar[int]
        HIT_FIELD_NUMBER: _ClassVar[int]
        NORMAL_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        end: _geometry_pb2.Vec3
        hit: _geometry_pb2.Vec3
        normal: _geometry_pb2.Vec3
        start: _geometry_pb2.Vec3
        def __init__(self, start: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., end: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., hit: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., normal: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    BONE_FIELD_NUMBER: _ClassVar[int]
    GROUNDED_FIELD_NUMBER: _ClassVar[int]
    LOCKED_FIELD_NUMBER: _ClassVar[int]
    RAYS_FIELD_NUMBER: _ClassVar[int]
    SOLE_FIELD_NUMBER: _ClassVar[int]
    bone: str
    grounded: bool
    locked: bool
    rays: _containers.RepeatedCompositeFieldContainer[FootDiagnostics.Ray]
    sole: _geometry_pb2.Vec3
    def __init__(self, bone: _Optional[str] = ..., rays: _Optional[_Iterable[_Union[FootDiagnostics.Ray, _Mapping]]] = ..., sole: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., grounded: bool = ..., locked: bool = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ["blocks", "checksum", "draining", "heartbeat", "number", "placement", "problems", "rays", "sessions", "snapshot", "violations"]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    DRAINING_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    PLACEMENT_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    RAYS_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    blocks: _containers.RepeatedCompositeFieldContainer[ResultBlock]
    checksum: int
    draining: bool
    heartbeat: bool
    number: int
    placement: Placement
    problems: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Problem]
    rays: _containers.RepeatedCompositeFieldContainer[_hitboxes_pb2.RayResult]
    sessions: _containers.RepeatedCompositeFieldContainer[SessionResult]
    snapshot: bytes
    violations: _containers.RepeatedCompositeFieldContainer[_guard_pb2.Violation]
    def __init__(self, number: _Optional[int] = ..., sessions: _Optional[_Iterable[_Union[SessionResult, _Mapping]]] = ..., problems: _Optional[_Iterable[_Union[_problem_pb2.Problem, _Mapping]]] = ..., blocks: _Optional[_Iterable[_Union[ResultBlock, _Mapping]]] = ..., checksum: _Optional[int] = ..., violations: _Optional[_Iterable[_Union[_guard_pb2.Violation, _Mapping]]] = ..., rays: _Optional[_Iterable[_Union[_hitboxes_pb2.RayResult, _Mapping]]] = ..., heartbeat: bool = ..., snapshot: _Optional[bytes] = ..., draining: bool = ..., placement: _Optional[_Union[Placement, _Mapping]] = ...) -> None: ...

class JointAngle(_message.Message):
    __slots__ = ["bone", "degrees", "distance"]
    BONE_FIELD_NUMBER: _ClassVar[int]
    DEGREES_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    bone: str
    degrees: float
    distance: float
    def __init__(self, bone: _Optional[str] = ..., degrees: _Optional[float] = ..., distance: _Optional[float] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ["server", "took_over"]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    TOOK_OVER_FIELD_NUMBER: _ClassVar[int]
    server: int
    took_over: bool
    def __init__(self, server: _Optional[int] = ..., took_over: bool = ...) -> None: ...

class ProcessorDiagnostics(_message.Message):
    __slots__ = ["label", "name", "result", "running", "state"]
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    EVALUATED: ProcessorDiagnostics.State
    INACTIVE: ProcessorDiagnostics.State
    LABEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    SKIPPED: ProcessorDiagnostics.State
    STATE_FIELD_NUMBER: _ClassVar[int]
    STATE_UNSPECIFIED: ProcessorDiagnostics.State
    label: str
    name: str
    result: float
    running: float
    state: ProcessorDiagnostics.State
    def __init__(self, name: _Optional[str] = ..., label: _Optional[str] = ..., state: _Optional[_Union[ProcessorDiagnostics.State, str]] = ..., result: _Optional[float] = ..., running: _Optional[float] = ...) -> None: ...

class ResultBlock(_message.Message):
    __slots__ = ["bones", "checksums", "curve_values", "curves", "events", "ids", "levels", "playing", "rig", "root_positions", "root_rotations", "rotation_format", "rotations", "scaled_bones", "scales", "skinning_matrices", "translated_bones", "translations", "world", "world_offsets", "world_positions", "world_rotations", "world_scales"]
    BONES_FIELD_NUMBER: _ClassVar[int]
    CHECKSUMS_FIELD_NUMBER: _ClassVar[int]
    CURVES_FIELD_NUMBER: _ClassVar[int]
    CURVE_VALUES_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    PLAYING_FIELD_NUMBER: _ClassVar[int]
    RIG_FIELD_NUMBER: _ClassVar[int]
    ROOT_POSITIONS_FIELD_NUMBER: _ClassVar[int]
    ROOT_ROTATIONS_FIELD_NUMBER: _ClassVar[int]
    ROTATIONS_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FORMAT_FIELD_NUMBER: _ClassVar[int]
    SCALED_BONES_FIELD_NUMBER: _ClassVar[int]
    SCALES_FIELD_NUMBER: _ClassVar[int]
    SKINNING_MATRICES_FIELD_NUMBER: _ClassVar[int]
    TRANSLATED_BONES_FIELD_NUMBER: _ClassVar[int]
    TRANSLATIONS_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    WORLD_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    WORLD_POSITIONS_FIELD_NUMBER: _ClassVar[int]
    WORLD_ROTATIONS_FIELD_NUMBER: _ClassVar[int]
    WORLD_SCALES_FIELD_NUMBER: _ClassVar[int]
    bones: _containers.RepeatedScalarFieldContainer[int]
    checksums: bytes
    curve_values: bytes
    curves: _containers.RepeatedScalarFieldContainer[str]
    events: _animation_pb2.EventColumns
    ids: bytes
    levels: bytes
    playing: _animation_pb2.PlayingColumns
    rig: str
    root_positions: bytes
    root_rotations: bytes
    rotation_format: _geometry_pb2.RotationFormat
    rotations: bytes
    scaled_bones: _containers.RepeatedScalarFieldContainer[int]
    scales: bytes
    skinning_matrices: bytes
    translated_bones: _containers.RepeatedScalarFieldContainer[int]
    translations: bytes
    world: _containers.RepeatedScalarFieldContainer[str]
    world_offsets: bytes
    world_positions: bytes
    world_rotations: bytes
    world_scales: bytes
    def __init__(self, rig: _Optional[str] = ..., ids: _Optional[bytes] = ..., bones: _Optional[_Iterable[int]] = ..., rotations: _Optional[bytes] = ..., translations: _Optional[bytes] = ..., scales: _Optional[bytes] = ..., world: _Optional[_Iterable[str]] = ..., world_positions: _Optional[bytes] = ..., world_rotations: _Optional[bytes] = ..., world_scales: _Optional[bytes] = ..., root_positions: _Optional[bytes] = ..., playing: _Optional[_Union[_animation_pb2.PlayingColumns, _Mapping]] = ..., skinning_matrices: _Optional[bytes] = ..., levels: _Optional[bytes] = ..., checksums: _Optional[bytes] = ..., rotation_format: _Optional[_Union[_geometry_pb2.RotationFormat, str]] = ..., world_offsets: _Optional[bytes] = ..., translated_bones: _Optional[_Iterable[int]] = ..., scaled_bones: _Optional[_Iterable[int]] = ..., root_rotations: _Optional[bytes] = ..., events: _Optional[_Union[_animation_pb2.EventColumns, _Mapping]] = ..., curves: _Optional[_Iterable[str]] = ..., curve_values: _Optional[bytes] = ...) -> None: ...

class SessionResult(_message.Message):
    __slots__ = ["checksum", "curves", "events", "hitboxes", "id", "level", "playing", "pose", "root", "sets", "shapes", "skinning_matrices", "state", "world", "world_offsets"]
    class CurvesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class WorldEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _geometry_pb2.Transform
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_geometry_pb2.Transform, _Mapping]] = ...) -> None: ...
    class WorldOffsetsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _geometry_pb2.Vec3
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    CURVES_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    HITBOXES_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    PLAYING_FIELD_NUMBER: _ClassVar[int]
    POSE_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    SETS_FIELD_NUMBER: _ClassVar[int]
    SHAPES_FIELD_NUMBER: _ClassVar[int]
    SKINNING_MATRICES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    WORLD_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    checksum: int
    curves: _containers.ScalarMap[str, float]
    events: _containers.RepeatedCompositeFieldContainer[_animation_pb2.Event]
    hitboxes: _containers.RepeatedCompositeFieldContainer[_hitboxes_pb2.Hitbox]
    id: int
    level: int
    playing: _containers.RepeatedCompositeFieldContainer[_animation_pb2.Playing]
    pose: _geometry_pb2.Pose
    root: _geometry_pb2.Transform
    sets: _containers.RepeatedCompositeFieldContainer[SetDiagnostics]
    shapes: _containers.RepeatedCompositeFieldContainer[Shape]
    skinning_matrices: _containers.RepeatedScalarFieldContainer[float]
    state: bytes
    world: _containers.MessageMap[str, _geometry_pb2.Transform]
    world_offsets: _containers.MessageMap[str, _geometry_pb2.Vec3]
    def __init__(self, id: _Optional[int] = ..., pose: _Optional[_Union[_geometry_pb2.Pose, _Mapping]] = ..., world: _Optional[_Mapping[str, _geometry_pb2.Transform]] = ..., sets: _Optional[_Iterable[_Union[SetDiagnostics, _Mapping]]] = ..., root: _Optional[_Union[_geometry_pb2.Transform, _Mapping]] = ..., shapes: _Optional[_Iterable[_Union[Shape, _Mapping]]] = ..., playing: _Optional[_Iterable[_Union[_animation_pb2.Playing, _Mapping]]] = ..., skinning_matrices: _Optional[_Iterable[float]] = ..., level: _Optional[int] = ..., checksum: _Optional[int] = ..., state: _Optional[bytes] = ..., hitboxes: _Optional[_Iterable[_Union[_hitboxes_pb2.Hitbox, _Mapping]]] = ..., world_offsets: _Optional[_Mapping[str, _geometry_pb2.Vec3]] = ..., events: _Optional[_Iterable[_Union[_animation_pb2.Event, _Mapping]]] = ..., curves: _Optional[_Mapping[str, float]] = ...) -> None: ...

class SetDiagnostics(_message.Message):
    __slots__ = ["applied_weight", "final_weight", "held_by", "name", "processors", "solvers"]
    APPLIED_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    FINAL_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    HELD_BY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROCESSORS_FIELD_NUMBER: _ClassVar[int]
    SOLVERS_FIELD_NUMBER: _ClassVar[int]
    applied_weight: float
    final_weight: float
    held_by: str
    name: str
    processors: _containers.RepeatedCompositeFieldContainer[ProcessorDiagnostics]
    solvers: _containers.RepeatedCompositeFieldContainer[SolverDiagnostics]
    def __init__(self, name: _Optional[str] = ..., final_weight: _Optional[float] = ..., solvers: _Optional[_Iterable[_Union[SolverDiagnostics, _Mapping]]] = ..., applied_weight: _Optional[float] = ..., processors: _Optional[_Iterable[_Union[ProcessorDiagnostics, _Mapping]]] = ..., held_by: _Optional[str] = ...) -> None: ...

class Shape(_message.Message):
    __slots__ = ["line", "sphere"]
    class Line(_message.Message):
        __slots__ = ["end", "start"]
        END_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        end: _geometry_pb2.Vec3
        start: _geometry_pb2.Vec3
        def __init__(self, start: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., end: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    class Sphere(_message.Message):
        __slots__ = ["centre", "radius"]
        CENTRE_FIELD_NUMBER: _ClassVar[int]
        RADIUS_FIELD_NUMBER: _ClassVar[int]
        centre: _geometry_pb2.Vec3
        radius: float
        def __init__(self, centre: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., radius: _Optional[float] = ...) -> None: ...
    LINE_FIELD_NUMBER: _ClassVar[int]
    SPHERE_FIELD_NUMBER: _ClassVar[int]
    line: Shape.Line
    sphere: Shape.Sphere
    def __init__(self, line: _Optional[_Union[Shape.Line, _Mapping]] = ..., sphere: _Optional[_Union[Shape.Sphere, _Mapping]] = ...) -> None: ...

class SolverDiagnostics(_message.Message):
    __slots__ = ["applied_weight", "arrived", "bone_count", "clamped", "degrees_left", "distance_left", "error", "feet", "has_pole", "iterations", "joint_angles", "muzzle_direction", "muzzle_position", "name", "outcome", "parts", "pelvis_drop", "pitch_degrees", "reach", "ready", "restarts", "status", "target_distance"]
    class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    ACTED: SolverDiagnostics.Outcome
    APPLIED_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    ARRIVED: SolverDiagnostics.Outcome
    ARRIVED_FIELD_NUMBER: _ClassVar[int]
    BONE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CLAMPED_FIELD_NUMBER: _ClassVar[int]
    DEGREES_LEFT_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_LEFT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    FAILED: SolverDiagnostics.Outcome
    FEET_FIELD_NUMBER: _ClassVar[int]
    HAS_POLE_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    JOINT_ANGLES_FIELD_NUMBER: _ClassVar[int]
    LIMITED: SolverDiagnostics.Outcome
    MUZZLE_DIRECTION_FIELD_NUMBER: _ClassVar[int]
    MUZZLE_POSITION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OFF: SolverDiagnostics.Outcome
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_UNSPECIFIED: SolverDiagnostics.Outcome
    OUT_OF_ITERATIONS: SolverDiagnostics.Outcome
    OUT_OF_REACH: SolverDiagnostics.Outcome
    PARTIAL: SolverDiagnostics.Outcome
    PARTS_FIELD_NUMBER: _ClassVar[int]
    PELVIS_DROP_FIELD_NUMBER: _ClassVar[int]
    PITCH_DEGREES_FIELD_NUMBER: _ClassVar[int]
    REACH_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    STALLED: SolverDiagnostics.Outcome
    STATUS_FIELD_NUMBER: _ClassVar[int]
    TARGET_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    WAITING: SolverDiagnostics.Outcome
    applied_weight: float
    arrived: bool
    bone_count: int
    clamped: bool
    degrees_left: float
    distance_left: float
    error: str
    feet: _containers.RepeatedCompositeFieldContainer[FootDiagnostics]
    has_pole: bool
    iterations: int
    joint_angles: _containers.RepeatedCompositeFieldContainer[JointAngle]
    muzzle_direction: _geometry_pb2.Vec3
    muzzle_position: _geometry_pb2.Vec3
    name: str
    outcome: SolverDiagnostics.Outcome
    parts: _containers.RepeatedCompositeFieldContainer[SolverDiagnostics]
    pelvis_drop: float
    pitch_degrees: float
    reach: float
    ready: bool
    restarts: int
    status: str
    target_distance: float
    def __init__(self, name: _Optional[str] = ..., status: _Optional[str] = ..., ready: bool = ..., error: _Optional[str] = ..., clamped: bool = ..., outcome: _Optional[_Union[SolverDiagnostics.Outcome, str]] = ..., applied_weight: _Optional[float] = ..., bone_count: _Optional[int] = ..., reach: _Optional[float] = ..., target_distance: _Optional[float] = ..., distance_left: _Optional[float] = ..., arrived: bool = ..., has_pole: bool = ..., iterations: _Optional[int] = ..., degrees_left: _Optional[float] = ..., joint_angles: _Optional[_Iterable[_Union[JointAngle, _Mapping]]] = ..., parts: _Optional[_Iterable[_Union[SolverDiagnostics, _Mapping]]] = ..., feet: _Optional[_Iterable[_Union[FootDiagnostics, _Mapping]]] = ..., pelvis_drop: _Optional[float] = ..., muzzle_position: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., muzzle_direction: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., pitch_degrees: _Optional[float] = ..., restarts: _Optional[int] = ...) -> None: ...
