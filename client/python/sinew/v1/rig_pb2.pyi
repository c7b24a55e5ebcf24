from sinew.v1 import animation_pb2 as _animation_pb2
from sinew.v1 import geometry_pb2 as _geometry_pb2
from sinew.v1 import guard_pb2 as _guard_pb2
from sinew.v1 import hitboxes_pb2 as _hitboxes_pb2
from sinew.v1 import solvers_pb2 as _solvers_pb2
from sinew.v1 import weights_pb2 as _weights_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AimerSettings(_message.Message):
    __slots__ = ["distance", "origin"]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    distance: float
    origin: str
    def __init__(self, origin: _Optional[str] = ..., distance: _Optional[float] = ...) -> None: ...

class Bone(_message.Message):
    __slots__ = ["name", "parent", "rest"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    REST_FIELD_NUMBER: _ClassVar[int]
    name: str
    parent: str
    rest: _geometry_pb2.Transform
    def __init__(self, name: _Optional[str] = ..., parent: _Optional[str] = ..., rest: _Optional[_Union[_geometry_pb2.Transform, _Mapping]] = ...) -> None: ...

class Controller(_message.Message):
    __slots__ = ["modes", "stances", "states"]
    MODES_FIELD_NUMBER: _ClassVar[int]
    STANCES_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    modes: _containers.RepeatedScalarFieldContainer[str]
    stances: _containers.RepeatedScalarFieldContainer[str]
    states: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, states: _Optional[_Iterable[str]] = ..., modes: _Optional[_Iterable[str]] = ..., stances: _Optional[_Iterable[str]] = ...) -> None: ...

class IkSet(_message.Message):
    __slots__ = ["active", "fade_in_seconds", "fade_out_seconds", "max_level", "name", "processors", "solvers", "weight"]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    FADE_IN_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FADE_OUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_LEVEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROCESSORS_FIELD_NUMBER: _ClassVar[int]
    SOLVERS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    active: bool
    fade_in_seconds: float
    fade_out_seconds: float
    max_level: int
    name: str
    processors: _containers.RepeatedCompositeFieldContainer[_weights_pb2.WeightProcessor]
    solvers: _containers.RepeatedCompositeFieldContainer[_solvers_pb2.Solver]
    weight: float
    def __init__(self, name: _Optional[str] = ..., weight: _Optional[float] = ..., processors: _Optional[_Iterable[_Union[_weights_pb2.WeightProcessor, _Mapping]]] = ..., solvers: _Optional[_Iterable[_Union[_solvers_pb2.Solver, _Mapping]]] = ..., fade_in_seconds: _Optional[float] = ..., fade_out_seconds: _Optional[float] = ..., active: bool = ..., max_level: _Optional[int] = ...) -> None: ...

class Parameter(_message.Message):
    __slots__ = ["initial", "name", "type"]
    class Type(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    BOOL: Parameter.Type
    FLOAT: Parameter.Type
    INITIAL_FIELD_NUMBER: _ClassVar[int]
    INT: Parameter.Type
    NAME_FIELD_NUMBER: _ClassVar[int]
    TRIGGER: Parameter.Type
    TYPE_FIELD_NUMBER: _ClassVar[int]
    initial: float
    name: str
    type: Parameter.Type
    def __init__(self, name: _Optional[str] = ..., type: _Optional[_Union[Parameter.Type, str]] = ..., initial: _Optional[float] = ...) -> None: ...

class Rig(_message.Message):
    __slots__ = ["aimer", "animator", "bones", "clips", "controller", "forward", "guard", "hitboxes", "joints", "mesh_hitboxes", "parameters", "roles", "sets", "skins", "slots", "sockets", "tags", "twist_bones", "up"]
    class RolesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    AIMER_FIELD_NUMBER: _ClassVar[int]
    ANIMATOR_FIELD_NUMBER: _ClassVar[int]
    BONES_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    CONTROLLER_FIELD_NUMBER: _ClassVar[int]
    FORWARD_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    HITBOXES_FIELD_NUMBER: _ClassVar[int]
    JOINTS_FIELD_NUMBER: _ClassVar[int]
    MESH_HITBOXES_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    SETS_FIELD_NUMBER: _ClassVar[int]
    SKINS_FIELD_NUMBER: _ClassVar[int]
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    SOCKETS_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    TWIST_BONES_FIELD_NUMBER: _ClassVar[int]
    UP_FIELD_NUMBER: _ClassVar[int]
    aimer: AimerSettings
    animator: _animation_pb2.Animator
    bones: _containers.RepeatedCompositeFieldContainer[Bone]
    clips: _containers.RepeatedCompositeFieldContainer[_animation_pb2.Clip]
    controller: Controller
    forward: _geometry_pb2.Vec3
    guard: _guard_pb2.Guard
    hitboxes: _hitboxes_pb2.Hitboxes
    joints: _containers.RepeatedCompositeFieldContainer[_solvers_pb2.Joint]
    mesh_hitboxes: _containers.RepeatedCompositeFieldContainer[_hitboxes_pb2.Hitbox]
    parameters: _containers.RepeatedCompositeFieldContainer[Parameter]
    roles: _containers.ScalarMap[str, str]
    sets: _containers.RepeatedCompositeFieldContainer[IkSet]
    skins: _containers.RepeatedCompositeFieldContainer[_animation_pb2.Skin]
    slots: _containers.RepeatedCompositeFieldContainer[Slot]
    sockets: _containers.RepeatedCompositeFieldContainer[Socket]
    tags: _containers.RepeatedScalarFieldContainer[str]
    twist_bones: _containers.RepeatedCompositeFieldContainer[_solvers_pb2.Limb.TwistBone]
    up: _geometry_pb2.Vec3
    def __init__(self, bones: _Optional[_Iterable[_Union[Bone, _Mapping]]] = ..., sockets: _Optional[_Iterable[_Union[Socket, _Mapping]]] = ..., parameters: _Optional[_Iterable[_Union[Parameter, _Mapping]]] = ..., controller: _Optional[_Union[Controller, _Mapping]] = ..., sets: _Optional[_Iterable[_Union[IkSet, _Mapping]]] = ..., roles: _Optional[_Mapping[str, str]] = ..., forward: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., up: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., clips: _Optional[_Iterable[_Union[_animation_pb2.Clip, _Mapping]]] = ..., animator: _Optional[_Union[_animation_pb2.Animator, _Mapping]] = ..., joints: _Optional[_Iterable[_Union[_solvers_pb2.Joint, _Mapping]]] = ..., slots: _Optional[_Iterable[_Union[Slot, _Mapping]]] = ..., tags: _Optional[_Iterable[str]] = ..., aimer: _Optional[_Union[AimerSettings, _Mapping]] = ..., skins: _Optional[_Iterable[_Union[_animation_pb2.Skin, _Mapping]]] = ..., guard: _Optional[_Union[_guard_pb2.Guard, _Mapping]] = ..., hitboxes: _Optional[_Union[_hitboxes_pb2.Hitboxes, _Mapping]] = ..., twist_bones: _Optional[_Iterable[_Union[_solvers_pb2.Limb.TwistBone, _Mapping]]] = ..., mesh_hitboxes: _Optional[_Iterable[_Union[_hitboxes_pb2.Hitbox, _Mapping]]] = ...) -> None: ...

class Slot(_message.Message):
    __slots__ = ["modifiers", "name", "when_empty"]
    class Default(_message.Message):
        __slots__ = ["aimer", "point", "rest_place", "socket", "with_rotation"]
        class Aimer(_message.Message):
            __slots__ = []
            def __init__(self) -> None: ...
        class RestPlace(_message.Message):
            __slots__ = ["bone", "measured_in"]
            BONE_FIELD_NUMBER: _ClassVar[int]
            MEASURED_IN_FIELD_NUMBER: _ClassVar[int]
            bone: str
            measured_in: str
            def __init__(self, bone: _Optional[str] = ..., measured_in: _Optional[str] = ...) -> None: ...
        AIMER_FIELD_NUMBER: _ClassVar[int]
        POINT_FIELD_NUMBER: _ClassVar[int]
        REST_PLACE_FIELD_NUMBER: _ClassVar[int]
        SOCKET_FIELD_NUMBER: _ClassVar[int]
        WITH_ROTATION_FIELD_NUMBER: _ClassVar[int]
        aimer: Slot.Default.Aimer
        point: _geometry_pb2.Vec3
        rest_place: Slot.Default.RestPlace
        socket: str
        with_rotation: bool
        def __init__(self, socket: _Optional[str] = ..., point: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., aimer: _Optional[_Union[Slot.Default.Aimer, _Mapping]] = ..., rest_place: _Optional[_Union[Slot.Default.RestPlace, _Mapping]] = ..., with_rotation: bool = ...) -> None: ...
    class Modifier(_message.Message):
        __slots__ = ["blend", "offset", "snap", "spring"]
        class Blend(_message.Message):
            __slots__ = ["weight"]
            WEIGHT_FIELD_NUMBER: _ClassVar[int]
            weight: float
            def __init__(self, weight: _Optional[float] = ...) -> None: ...
        class Offset(_message.Message):
            __slots__ = ["axes", "rotation", "translation"]
            class Axes(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
                __slots__ = []
            AXES_FIELD_NUMBER: _ClassVar[int]
            CHARACTER: Slot.Modifier.Offset.Axes
            ROTATION_FIELD_NUMBER: _ClassVar[int]
            TARGET: Slot.Modifier.Offset.Axes
            TRANSLATION_FIELD_NUMBER: _ClassVar[int]
            WORLD: Slot.Modifier.Offset.Axes
            axes: Slot.Modifier.Offset.Axes
            rotation: _geometry_pb2.Quat
            translation: _geometry_pb2.Vec3
            def __init__(self, translation: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., axes: _Optional[_Union[Slot.Modifier.Offset.Axes, str]] = ..., rotation: _Optional[_Union[_geometry_pb2.Quat, _Mapping]] = ...) -> None: ...
        class Snap(_message.Message):
            __slots__ = ["cell", "origin"]
            CELL_FIELD_NUMBER: _ClassVar[int]
            ORIGIN_FIELD_NUMBER: _ClassVar[int]
            cell: _geometry_pb2.Vec3
            origin: _geometry_pb2.Vec3
            def __init__(self, cell: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., origin: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
        class Spring(_message.Message):
            __slots__ = ["half_life_seconds"]
            HALF_LIFE_SECONDS_FIELD_NUMBER: _ClassVar[int]
            half_life_seconds: float
            def __init__(self, half_life_seconds: _Optional[float] = ...) -> None: ...
        BLEND_FIELD_NUMBER: _ClassVar[int]
        OFFSET_FIELD_NUMBER: _ClassVar[int]
        SNAP_FIELD_NUMBER: _ClassVar[int]
        SPRING_FIELD_NUMBER: _ClassVar[int]
        blend: Slot.Modifier.Blend
        offset: Slot.Modifier.Offset
        snap: Slot.Modifier.Snap
        spring: Slot.Modifier.Spring
        def __init__(self, spring: _Optional[_Union[Slot.Modifier.Spring, _Mapping]] = ..., snap: _Optional[_Union[Slot.Modifier.Snap, _Mapping]] = ..., offset: _Optional[_Union[Slot.Modifier.Offset, _Mapping]] = ..., blend: _Optional[_Union[Slot.Modifier.Blend, _Mapping]] = ...) -> None: ...
    MODIFIERS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    WHEN_EMPTY_FIELD_NUMBER: _ClassVar[int]
    modifiers: _containers.RepeatedCompositeFieldContainer[Slot.Modifier]
    name: str
    when_empty: Slot.Default
    def __init__(self, name: _Optional[str] = ..., when_empty: _Optional[_Union[Slot.Default, _Mapping]] = ..., modifiers: _Optional[_Iterable[_Union[Slot.Modifier, _Mapping]]] = ...) -> None: ...

class Socket(_message.Message):
    __slots__ = ["bone", "front", "name", "offset", "rear"]
    BONE_FIELD_NUMBER: _ClassVar[int]
    FRONT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    REAR_FIELD_NUMBER: _ClassVar[int]
    bone: str
    front: _geometry_pb2.Vec3
    name: str
    offset: _geometry_pb2.Transform
    rear: _geometry_pb2.Vec3
    def __init__(self, name: _Optional[str] = ..., bone: _Optional[str] = ..., offset: _Optional[_Union[_geometry_pb2.Transform, _Mapping]] = ..., front: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., rear: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
