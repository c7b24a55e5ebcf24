from sinew.v1 import geometry_pb2 as _geometry_pb2
from sinew.v1 import problem_pb2 as _problem_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class History(_message.Message):
    __slots__ = ["ticks"]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    ticks: int
    def __init__(self, ticks: _Optional[int] = ...) -> None: ...

class Hitbox(_message.Message):
    __slots__ = ["bone", "box", "capsule", "name", "sphere"]
    class Box(_message.Message):
        __slots__ = ["centre", "half_size", "rotation"]
        CENTRE_FIELD_NUMBER: _ClassVar[int]
        HALF_SIZE_FIELD_NUMBER: _ClassVar[int]
        ROTATION_FIELD_NUMBER: _ClassVar[int]
        centre: _geometry_pb2.Vec3
        half_size: _geometry_pb2.Vec3
        rotation: _geometry_pb2.Quat
        def __init__(self, centre: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., rotation: _Optional[_Union[_geometry_pb2.Quat, _Mapping]] = ..., half_size: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    class Capsule(_message.Message):
        __slots__ = ["end", "radius", "start"]
        END_FIELD_NUMBER: _ClassVar[int]
        RADIUS_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        end: _geometry_pb2.Vec3
        radius: float
        start: _geometry_pb2.Vec3
        def __init__(self, start: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., end: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., radius: _Optional[float] = ...) -> None: ...
    class Sphere(_message.Message):
        __slots__ = ["centre", "radius"]
        CENTRE_FIELD_NUMBER: _ClassVar[int]
        RADIUS_FIELD_NUMBER: _ClassVar[int]
        centre: _geometry_pb2.Vec3
        radius: float
        def __init__(self, centre: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., radius: _Optional[float] = ...) -> None: ...
    BONE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    CAPSULE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SPHERE_FIELD_NUMBER: _ClassVar[int]
    bone: str
    box: Hitbox.Box
    capsule: Hitbox.Capsule
    name: str
    sphere: Hitbox.Sphere
    def __init__(self, name: _Optional[str] = ..., bone: _Optional[str] = ..., capsule: _Optional[_Union[Hitbox.Capsule, _Mapping]] = ..., sphere: _Optional[_Union[Hitbox.Sphere, _Mapping]] = ..., box: _Optional[_Union[Hitbox.Box, _Mapping]] = ...) -> None: ...

class Hitboxes(_message.Message):
    __slots__ = ["humanoid", "shapes"]
    class Humanoid(_message.Message):
        __slots__ = ["omit", "thickness"]
        OMIT_FIELD_NUMBER: _ClassVar[int]
        THICKNESS_FIELD_NUMBER: _ClassVar[int]
        omit: _containers.RepeatedScalarFieldContainer[str]
        thickness: float
        def __init__(self, thickness: _Optional[float] = ..., omit: _Optional[_Iterable[str]] = ...) -> None: ...
    HUMANOID_FIELD_NUMBER: _ClassVar[int]
    SHAPES_FIELD_NUMBER: _ClassVar[int]
    humanoid: Hitboxes.Humanoid
    shapes: _containers.RepeatedCompositeFieldContainer[Hitbox]
    def __init__(self, humanoid: _Optional[_Union[Hitboxes.Humanoid, _Mapping]] = ..., shapes: _Optional[_Iterable[_Union[Hitbox, _Mapping]]] = ...) -> None: ...

class Ray(_message.Message):
    __slots__ = ["blocked_by_ground", "direction", "fraction", "ignore", "max_distance", "origin", "radius", "show_hit", "show_sessions", "tick"]
    BLOCKED_BY_GROUND_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    FRACTION_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    MAX_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    SHOW_HIT_FIELD_NUMBER: _ClassVar[int]
    SHOW_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    blocked_by_ground: bool
    direction: _geometry_pb2.Vec3
    fraction: float
    ignore: _containers.RepeatedScalarFieldContainer[int]
    max_distance: float
    origin: _geometry_pb2.Vec3
    radius: float
    show_hit: bool
    show_sessions: _containers.RepeatedScalarFieldContainer[int]
    tick: int
    def __init__(self, origin: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., direction: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., max_distance: _Optional[float] = ..., radius: _Optional[float] = ..., tick: _Optional[int] = ..., fraction: _Optional[float] = ..., ignore: _Optional[_Iterable[int]] = ..., blocked_by_ground: bool = ..., show_hit: bool = ..., show_sessions: _Optional[_Iterable[int]] = ...) -> None: ...

class RayResult(_message.Message):
    __slots__ = ["distance", "hitbox", "normal", "outcome", "piece", "point", "session", "shown"]
    class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Shown(_message.Message):
        __slots__ = ["hitboxes", "session"]
        HITBOXES_FIELD_NUMBER: _ClassVar[int]
        SESSION_FIELD_NUMBER: _ClassVar[int]
        hitboxes: _containers.RepeatedCompositeFieldContainer[Hitbox]
        session: int
        def __init__(self, session: _Optional[int] = ..., hitboxes: _Optional[_Iterable[_Union[Hitbox, _Mapping]]] = ...) -> None: ...
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    GROUND: RayResult.Outcome
    HITBOX: RayResult.Outcome
    HITBOX_FIELD_NUMBER: _ClassVar[int]
    MISS: RayResult.Outcome
    NORMAL_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_UNSPECIFIED: RayResult.Outcome
    PIECE_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    REFUSED: RayResult.Outcome
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    distance: float
    hitbox: str
    normal: _geometry_pb2.Vec3
    outcome: RayResult.Outcome
    piece: str
    point: _geometry_pb2.Vec3
    session: int
    shown: _containers.RepeatedCompositeFieldContainer[RayResult.Shown]
    def __init__(self, outcome: _Optional[_Union[RayResult.Outcome, str]] = ..., session: _Optional[int] = ..., hitbox: _Optional[str] = ..., piece: _Optional[str] = ..., point: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., normal: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., distance: _Optional[float] = ..., shown: _Optional[_Iterable[_Union[RayResult.Shown, _Mapping]]] = ...) -> None: ...

class RaycastRequest(_message.Message):
    __slots__ = ["id", "rays"]
    ID_FIELD_NUMBER: _ClassVar[int]
    RAYS_FIELD_NUMBER: _ClassVar[int]
    id: str
    rays: _containers.RepeatedCompositeFieldContainer[Ray]
    def __init__(self, id: _Optional[str] = ..., rays: _Optional[_Iterable[_Union[Ray, _Mapping]]] = ...) -> None: ...

class RaycastResponse(_message.Message):
    __slots__ = ["first_number", "last_number", "problems", "rays"]
    FIRST_NUMBER_FIELD_NUMBER: _ClassVar[int]
    LAST_NUMBER_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    RAYS_FIELD_NUMBER: _ClassVar[int]
    first_number: int
    last_number: int
    problems: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Problem]
    rays: _containers.RepeatedCompositeFieldContainer[RayResult]
    def __init__(self, rays: _Optional[_Iterable[_Union[RayResult, _Mapping]]] = ..., problems: _Optional[_Iterable[_Union[_problem_pb2.Problem, _Mapping]]] = ..., first_number: _Optional[int] = ..., last_number: _Optional[int] = ...) -> None: ...
