from sinew.v1 import custom_pb2 as _custom_pb2
from sinew.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

COMPARISON_UNSPECIFIED: Comparison
DESCRIPTOR: _descriptor.FileDescriptor
EQUAL: Comparison
GREATER: Comparison
GREATER_OR_EQUAL: Comparison
LESS: Comparison
LESS_OR_EQUAL: Comparison
NOT_EQUAL: Comparison

class Condition(_message.Message):
    __slots__ = ["all", "any", "compare", "distance", "mode", "negate", "speed", "stance", "state", "tag"]
    class Distance(_message.Message):
        __slots__ = ["a", "b", "op", "value"]
        A_FIELD_NUMBER: _ClassVar[int]
        B_FIELD_NUMBER: _ClassVar[int]
        OP_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        a: Condition.Point
        b: Condition.Point
        op: Comparison
        value: float
        def __init__(self, a: _Optional[_Union[Condition.Point, _Mapping]] = ..., b: _Optional[_Union[Condition.Point, _Mapping]] = ..., op: _Optional[_Union[Comparison, str]] = ..., value: _Optional[float] = ...) -> None: ...
    class List(_message.Message):
        __slots__ = ["of"]
        OF_FIELD_NUMBER: _ClassVar[int]
        of: _containers.RepeatedCompositeFieldContainer[Condition]
        def __init__(self, of: _Optional[_Iterable[_Union[Condition, _Mapping]]] = ...) -> None: ...
    class Point(_message.Message):
        __slots__ = ["bone", "entity", "slot", "socket"]
        BONE_FIELD_NUMBER: _ClassVar[int]
        ENTITY_FIELD_NUMBER: _ClassVar[int]
        SLOT_FIELD_NUMBER: _ClassVar[int]
        SOCKET_FIELD_NUMBER: _ClassVar[int]
        bone: str
        entity: str
        slot: str
        socket: str
        def __init__(self, bone: _Optional[str] = ..., socket: _Optional[str] = ..., slot: _Optional[str] = ..., entity: _Optional[str] = ...) -> None: ...
    class Speed(_message.Message):
        __slots__ = ["op", "value"]
        OP_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        op: Comparison
        value: float
        def __init__(self, op: _Optional[_Union[Comparison, str]] = ..., value: _Optional[float] = ...) -> None: ...
    ALL_FIELD_NUMBER: _ClassVar[int]
    ANY_FIELD_NUMBER: _ClassVar[int]
    COMPARE_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    NEGATE_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    STANCE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    all: Condition.List
    any: Condition.List
    compare: WeightProcessor.Compare
    distance: Condition.Distance
    mode: WeightProcessor.Mode
    negate: Condition
    speed: Condition.Speed
    stance: WeightProcessor.Stance
    state: WeightProcessor.State
    tag: str
    def __init__(self, all: _Optional[_Union[Condition.List, _Mapping]] = ..., any: _Optional[_Union[Condition.List, _Mapping]] = ..., negate: _Optional[_Union[Condition, _Mapping]] = ..., compare: _Optional[_Union[WeightProcessor.Compare, _Mapping]] = ..., tag: _Optional[str] = ..., distance: _Optional[_Union[Condition.Distance, _Mapping]] = ..., speed: _Optional[_Union[Condition.Speed, _Mapping]] = ..., state: _Optional[_Union[WeightProcessor.State, _Mapping]] = ..., mode: _Optional[_Union[WeightProcessor.Mode, _Mapping]] = ..., stance: _Optional[_Union[WeightProcessor.Stance, _Mapping]] = ...) -> None: ...

class WeightProcessor(_message.Message):
    __slots__ = ["active", "aimer_has_target", "animator_state", "combine", "compare", "conditions", "custom", "invert", "look_at_range", "mode", "name", "parameter", "stance", "state", "target_exists", "weight"]
    class Combine(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class AimerHasTarget(_message.Message):
        __slots__ = []
        def __init__(self) -> None: ...
    class AnimatorState(_message.Message):
        __slots__ = ["layer", "states"]
        LAYER_FIELD_NUMBER: _ClassVar[int]
        STATES_FIELD_NUMBER: _ClassVar[int]
        layer: str
        states: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, states: _Optional[_Iterable[str]] = ..., layer: _Optional[str] = ...) -> None: ...
    class Compare(_message.Message):
        __slots__ = ["op", "parameter", "value"]
        OP_FIELD_NUMBER: _ClassVar[int]
        PARAMETER_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        op: Comparison
        parameter: str
        value: float
        def __init__(self, parameter: _Optional[str] = ..., op: _Optional[_Union[Comparison, str]] = ..., value: _Optional[float] = ...) -> None: ...
    class FromParameter(_message.Message):
        __slots__ = ["name", "normalize_by"]
        NAME_FIELD_NUMBER: _ClassVar[int]
        NORMALIZE_BY_FIELD_NUMBER: _ClassVar[int]
        name: str
        normalize_by: float
        def __init__(self, name: _Optional[str] = ..., normalize_by: _Optional[float] = ...) -> None: ...
    class LookAtRange(_message.Message):
        __slots__ = ["character_up", "max_degrees", "min_degrees", "normalize_by", "offset_degrees", "up_vector"]
        CHARACTER_UP_FIELD_NUMBER: _ClassVar[int]
        MAX_DEGREES_FIELD_NUMBER: _ClassVar[int]
        MIN_DEGREES_FIELD_NUMBER: _ClassVar[int]
        NORMALIZE_BY_FIELD_NUMBER: _ClassVar[int]
        OFFSET_DEGREES_FIELD_NUMBER: _ClassVar[int]
        UP_VECTOR_FIELD_NUMBER: _ClassVar[int]
        character_up: _geometry_pb2.Vec3
        max_degrees: float
        min_degrees: float
        normalize_by: float
        offset_degrees: float
        up_vector: str
        def __init__(self, min_degrees: _Optional[float] = ..., max_degrees: _Optional[float] = ..., offset_degrees: _Optional[float] = ..., normalize_by: _Optional[float] = ..., character_up: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., up_vector: _Optional[str] = ...) -> None: ...
    class Mode(_message.Message):
        __slots__ = ["abilities", "exclude", "exclude_abilities", "modes"]
        ABILITIES_FIELD_NUMBER: _ClassVar[int]
        EXCLUDE_ABILITIES_FIELD_NUMBER: _ClassVar[int]
        EXCLUDE_FIELD_NUMBER: _ClassVar[int]
        MODES_FIELD_NUMBER: _ClassVar[int]
        abilities: _containers.RepeatedScalarFieldContainer[int]
        exclude: bool
        exclude_abilities: bool
        modes: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, modes: _Optional[_Iterable[str]] = ..., exclude: bool = ..., abilities: _Optional[_Iterable[int]] = ..., exclude_abilities: bool = ...) -> None: ...
    class Stance(_message.Message):
        __slots__ = ["exclude", "initial_weight", "stances"]
        EXCLUDE_FIELD_NUMBER: _ClassVar[int]
        INITIAL_WEIGHT_FIELD_NUMBER: _ClassVar[int]
        STANCES_FIELD_NUMBER: _ClassVar[int]
        exclude: bool
        initial_weight: float
        stances: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, stances: _Optional[_Iterable[str]] = ..., exclude: bool = ..., initial_weight: _Optional[float] = ...) -> None: ...
    class State(_message.Message):
        __slots__ = ["exclude", "profile", "states"]
        EXCLUDE_FIELD_NUMBER: _ClassVar[int]
        PROFILE_FIELD_NUMBER: _ClassVar[int]
        STATES_FIELD_NUMBER: _ClassVar[int]
        exclude: bool
        profile: int
        states: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, states: _Optional[_Iterable[str]] = ..., exclude: bool = ..., profile: _Optional[int] = ...) -> None: ...
    class TargetExists(_message.Message):
        __slots__ = ["index", "slot"]
        INDEX_FIELD_NUMBER: _ClassVar[int]
        SLOT_FIELD_NUMBER: _ClassVar[int]
        index: int
        slot: str
        def __init__(self, slot: _Optional[str] = ..., index: _Optional[int] = ...) -> None: ...
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    AIMER_HAS_TARGET_FIELD_NUMBER: _ClassVar[int]
    ANIMATOR_STATE_FIELD_NUMBER: _ClassVar[int]
    CAP: WeightProcessor.Combine
    COMBINE_DEFAULT: WeightProcessor.Combine
    COMBINE_FIELD_NUMBER: _ClassVar[int]
    COMPARE_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_FIELD_NUMBER: _ClassVar[int]
    INVERT_FIELD_NUMBER: _ClassVar[int]
    LOOK_AT_RANGE_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    MULTIPLY: WeightProcessor.Combine
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARAMETER_FIELD_NUMBER: _ClassVar[int]
    STANCE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TARGET_EXISTS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    active: bool
    aimer_has_target: WeightProcessor.AimerHasTarget
    animator_state: WeightProcessor.AnimatorState
    combine: WeightProcessor.Combine
    compare: WeightProcessor.Compare
    conditions: Condition
    custom: _custom_pb2.Custom
    invert: bool
    look_at_range: WeightProcessor.LookAtRange
    mode: WeightProcessor.Mode
    name: str
    parameter: WeightProcessor.FromParameter
    stance: WeightProcessor.Stance
    state: WeightProcessor.State
    target_exists: WeightProcessor.TargetExists
    weight: float
    def __init__(self, active: bool = ..., invert: bool = ..., combine: _Optional[_Union[WeightProcessor.Combine, str]] = ..., name: _Optional[str] = ..., weight: _Optional[float] = ..., parameter: _Optional[_Union[WeightProcessor.FromParameter, _Mapping]] = ..., look_at_range: _Optional[_Union[WeightProcessor.LookAtRange, _Mapping]] = ..., aimer_has_target: _Optional[_Union[WeightProcessor.AimerHasTarget, _Mapping]] = ..., target_exists: _Optional[_Union[WeightProcessor.TargetExists, _Mapping]] = ..., state: _Optional[_Union[WeightProcessor.State, _Mapping]] = ..., mode: _Optional[_Union[WeightProcessor.Mode, _Mapping]] = ..., stance: _Optional[_Union[WeightProcessor.Stance, _Mapping]] = ..., compare: _Optional[_Union[WeightProcessor.Compare, _Mapping]] = ..., conditions: _Optional[_Union[Condition, _Mapping]] = ..., custom: _Optional[_Union[_custom_pb2.Custom, _Mapping]] = ..., animator_state: _Optional[_Union[WeightProcessor.AnimatorState, _Mapping]] = ...) -> None: ...

class Comparison(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
