from sinew.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Guard(_message.Message):
    __slots__ = ["bones", "catch_up_seconds", "max_degrees_per_second", "rules", "targets", "tolerance", "tolerance_degrees"]
    class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Angles(_message.Message):
        __slots__ = ["max_degrees", "min_degrees"]
        MAX_DEGREES_FIELD_NUMBER: _ClassVar[int]
        MIN_DEGREES_FIELD_NUMBER: _ClassVar[int]
        max_degrees: float
        min_degrees: float
        def __init__(self, min_degrees: _Optional[float] = ..., max_degrees: _Optional[float] = ...) -> None: ...
    class Bone(_message.Message):
        __slots__ = ["bone", "max_degrees_per_second", "rotation", "scale", "translation"]
        BONE_FIELD_NUMBER: _ClassVar[int]
        MAX_DEGREES_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
        ROTATION_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        TRANSLATION_FIELD_NUMBER: _ClassVar[int]
        bone: str
        max_degrees_per_second: float
        rotation: Guard.Rotation
        scale: Guard.Box
        translation: Guard.Box
        def __init__(self, bone: _Optional[str] = ..., rotation: _Optional[_Union[Guard.Rotation, _Mapping]] = ..., translation: _Optional[_Union[Guard.Box, _Mapping]] = ..., scale: _Optional[_Union[Guard.Box, _Mapping]] = ..., max_degrees_per_second: _Optional[float] = ...) -> None: ...
    class Box(_message.Message):
        __slots__ = ["max", "min"]
        MAX_FIELD_NUMBER: _ClassVar[int]
        MIN_FIELD_NUMBER: _ClassVar[int]
        max: _geometry_pb2.Vec3
        min: _geometry_pb2.Vec3
        def __init__(self, min: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., max: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    class Rotation(_message.Message):
        __slots__ = ["bend", "bend_axis", "side", "twist", "twist_axis"]
        BEND_AXIS_FIELD_NUMBER: _ClassVar[int]
        BEND_FIELD_NUMBER: _ClassVar[int]
        SIDE_FIELD_NUMBER: _ClassVar[int]
        TWIST_AXIS_FIELD_NUMBER: _ClassVar[int]
        TWIST_FIELD_NUMBER: _ClassVar[int]
        bend: Guard.Angles
        bend_axis: _geometry_pb2.Vec3
        side: Guard.Angles
        twist: Guard.Angles
        twist_axis: _geometry_pb2.Vec3
        def __init__(self, twist_axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., bend_axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., twist: _Optional[_Union[Guard.Angles, _Mapping]] = ..., bend: _Optional[_Union[Guard.Angles, _Mapping]] = ..., side: _Optional[_Union[Guard.Angles, _Mapping]] = ...) -> None: ...
    class Rules(_message.Message):
        __slots__ = ["joint", "scale", "stretch", "target_distance", "target_speed", "turn_speed"]
        JOINT_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        STRETCH_FIELD_NUMBER: _ClassVar[int]
        TARGET_DISTANCE_FIELD_NUMBER: _ClassVar[int]
        TARGET_SPEED_FIELD_NUMBER: _ClassVar[int]
        TURN_SPEED_FIELD_NUMBER: _ClassVar[int]
        joint: Guard.Action
        scale: Guard.Action
        stretch: Guard.Action
        target_distance: Guard.Action
        target_speed: Guard.Action
        turn_speed: Guard.Action
        def __init__(self, stretch: _Optional[_Union[Guard.Action, str]] = ..., scale: _Optional[_Union[Guard.Action, str]] = ..., joint: _Optional[_Union[Guard.Action, str]] = ..., turn_speed: _Optional[_Union[Guard.Action, str]] = ..., target_distance: _Optional[_Union[Guard.Action, str]] = ..., target_speed: _Optional[_Union[Guard.Action, str]] = ...) -> None: ...
    class Target(_message.Message):
        __slots__ = ["max_distance", "max_speed", "measured_from", "slot"]
        MAX_DISTANCE_FIELD_NUMBER: _ClassVar[int]
        MAX_SPEED_FIELD_NUMBER: _ClassVar[int]
        MEASURED_FROM_FIELD_NUMBER: _ClassVar[int]
        SLOT_FIELD_NUMBER: _ClassVar[int]
        max_distance: float
        max_speed: float
        measured_from: str
        slot: str
        def __init__(self, slot: _Optional[str] = ..., measured_from: _Optional[str] = ..., max_distance: _Optional[float] = ..., max_speed: _Optional[float] = ...) -> None: ...
    BONES_FIELD_NUMBER: _ClassVar[int]
    CATCH_UP_SECONDS_FIELD_NUMBER: _ClassVar[int]
    CORRECT: Guard.Action
    MAX_DEGREES_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    OFF: Guard.Action
    REPORT: Guard.Action
    RULES_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    bones: _containers.RepeatedCompositeFieldContainer[Guard.Bone]
    catch_up_seconds: float
    max_degrees_per_second: float
    rules: Guard.Rules
    targets: _containers.RepeatedCompositeFieldContainer[Guard.Target]
    tolerance: float
    tolerance_degrees: float
    def __init__(self, rules: _Optional[_Union[Guard.Rules, _Mapping]] = ..., bones: _Optional[_Iterable[_Union[Guard.Bone, _Mapping]]] = ..., targets: _Optional[_Iterable[_Union[Guard.Target, _Mapping]]] = ..., max_degrees_per_second: _Optional[float] = ..., tolerance_degrees: _Optional[float] = ..., tolerance: _Optional[float] = ..., catch_up_seconds: _Optional[float] = ...) -> None: ...

class Violation(_message.Message):
    __slots__ = ["amount", "bone", "corrected", "legal_position", "rule", "session", "slot"]
    class Rule(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    BONE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    JOINT: Violation.Rule
    LEGAL_POSITION_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    RULE_UNSPECIFIED: Violation.Rule
    SCALE: Violation.Rule
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SLOT_FIELD_NUMBER: _ClassVar[int]
    STRETCH: Violation.Rule
    TARGET_DISTANCE: Violation.Rule
    TARGET_SPEED: Violation.Rule
    TURN_SPEED: Violation.Rule
    amount: float
    bone: str
    corrected: bool
    legal_position: _geometry_pb2.Vec3
    rule: Violation.Rule
    session: int
    slot: str
    def __init__(self, session: _Optional[int] = ..., bone: _Optional[str] = ..., slot: _Optional[str] = ..., rule: _Optional[_Union[Violation.Rule, str]] = ..., amount: _Optional[float] = ..., corrected: bool = ..., legal_position: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
