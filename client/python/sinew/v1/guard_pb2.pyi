from sinew.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Guard(_message.Message):
    __slots__ = ["body", "bones", "catch_up_seconds", "interpolation_seconds", "max_degrees_per_second", "max_root_speed", "rules", "stances", "targets", "tolerance", "tolerance_degrees"]
    class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Angles(_message.Message):
        __slots__ = ["max_degrees", "min_degrees"]
        MAX_DEGREES_FIELD_NUMBER: _ClassVar[int]
        MIN_DEGREES_FIELD_NUMBER: _ClassVar[int]
        max_degrees: float
        min_degrees: float
        def __init__(self, min_degrees: _Optional[float] = ..., max_degrees: _Optional[float] = ...) -> None: ...
    class Body(_message.Message):
        __slots__ = ["brief", "brief_seconds", "lasting", "max_degrees_per_second", "max_speed", "max_twist_degrees"]
        BRIEF_FIELD_NUMBER: _ClassVar[int]
        BRIEF_SECONDS_FIELD_NUMBER: _ClassVar[int]
        LASTING_FIELD_NUMBER: _ClassVar[int]
        MAX_DEGREES_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
        MAX_SPEED_FIELD_NUMBER: _ClassVar[int]
        MAX_TWIST_DEGREES_FIELD_NUMBER: _ClassVar[int]
        brief: Guard.Envelope
        brief_seconds: float
        lasting: Guard.Envelope
        max_degrees_per_second: float
        max_speed: float
        max_twist_degrees: float
        def __init__(self, lasting: _Optional[_Union[Guard.Envelope, _Mapping]] = ..., brief: _Optional[_Union[Guard.Envelope, _Mapping]] = ..., brief_seconds: _Optional[float] = ..., max_speed: _Optional[float] = ..., max_degrees_per_second: _Optional[float] = ..., max_twist_degrees: _Optional[float] = ...) -> None: ...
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
    class Envelope(_message.Message):
        __slots__ = ["head", "hips", "max_lean_degrees"]
        HEAD_FIELD_NUMBER: _ClassVar[int]
        HIPS_FIELD_NUMBER: _ClassVar[int]
        MAX_LEAN_DEGREES_FIELD_NUMBER: _ClassVar[int]
        head: Guard.Region
        hips: Guard.Region
        max_lean_degrees: float
        def __init__(self, hips: _Optional[_Union[Guard.Region, _Mapping]] = ..., head: _Optional[_Union[Guard.Region, _Mapping]] = ..., max_lean_degrees: _Optional[float] = ...) -> None: ...
    class Region(_message.Message):
        __slots__ = ["margin", "min_height", "points"]
        MARGIN_FIELD_NUMBER: _ClassVar[int]
        MIN_HEIGHT_FIELD_NUMBER: _ClassVar[int]
        POINTS_FIELD_NUMBER: _ClassVar[int]
        margin: float
        min_height: float
        points: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec3]
        def __init__(self, points: _Optional[_Iterable[_Union[_geometry_pb2.Vec3, _Mapping]]] = ..., margin: _Optional[float] = ..., min_height: _Optional[float] = ...) -> None: ...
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
        __slots__ = ["body_speed", "joint", "lean", "place", "root_speed", "scale", "spin", "stretch", "target_distance", "target_speed", "turn_speed", "twist"]
        BODY_SPEED_FIELD_NUMBER: _ClassVar[int]
        JOINT_FIELD_NUMBER: _ClassVar[int]
        LEAN_FIELD_NUMBER: _ClassVar[int]
        PLACE_FIELD_NUMBER: _ClassVar[int]
        ROOT_SPEED_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        SPIN_FIELD_NUMBER: _ClassVar[int]
        STRETCH_FIELD_NUMBER: _ClassVar[int]
        TARGET_DISTANCE_FIELD_NUMBER: _ClassVar[int]
        TARGET_SPEED_FIELD_NUMBER: _ClassVar[int]
        TURN_SPEED_FIELD_NUMBER: _ClassVar[int]
        TWIST_FIELD_NUMBER: _ClassVar[int]
        body_speed: Guard.Action
        joint: Guard.Action
        lean: Guard.Action
        place: Guard.Action
        root_speed: Guard.Action
        scale: Guard.Action
        spin: Guard.Action
        stretch: Guard.Action
        target_distance: Guard.Action
        target_speed: Guard.Action
        turn_speed: Guard.Action
        twist: Guard.Action
        def __init__(self, stretch: _Optional[_Union[Guard.Action, str]] = ..., scale: _Optional[_Union[Guard.Action, str]] = ..., joint: _Optional[_Union[Guard.Action, str]] = ..., turn_speed: _Optional[_Union[Guard.Action, str]] = ..., target_distance: _Optional[_Union[Guard.Action, str]] = ..., target_speed: _Optional[_Union[Guard.Action, str]] = ..., place: _Optional[_Union[Guard.Action, str]] = ..., lean: _Optional[_Union[Guard.Action, str]] = ..., twist: _Optional[_Union[Guard.Action, str]] = ..., body_speed: _Optional[_Union[Guard.Action, str]] = ..., spin: _Optional[_Union[Guard.Action, str]] = ..., root_speed: _Optional[_Union[Guard.Action, str]] = ...) -> None: ...
    class Stance(_message.Message):
        __slots__ = ["body", "clips", "modes", "stances", "states"]
        BODY_FIELD_NUMBER: _ClassVar[int]
        CLIPS_FIELD_NUMBER: _ClassVar[int]
        MODES_FIELD_NUMBER: _ClassVar[int]
        STANCES_FIELD_NUMBER: _ClassVar[int]
        STATES_FIELD_NUMBER: _ClassVar[int]
        body: Guard.Body
        clips: _containers.RepeatedScalarFieldContainer[str]
        modes: _containers.RepeatedScalarFieldContainer[str]
        stances: _containers.RepeatedScalarFieldContainer[str]
        states: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, stances: _Optional[_Iterable[str]] = ..., states: _Optional[_Iterable[str]] = ..., modes: _Optional[_Iterable[str]] = ..., clips: _Optional[_Iterable[str]] = ..., body: _Optional[_Union[Guard.Body, _Mapping]] = ...) -> None: ...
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
    BODY_FIELD_NUMBER: _ClassVar[int]
    BONES_FIELD_NUMBER: _ClassVar[int]
    CATCH_UP_SECONDS_FIELD_NUMBER: _ClassVar[int]
    CORRECT: Guard.Action
    INTERPOLATION_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_DEGREES_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    MAX_ROOT_SPEED_FIELD_NUMBER: _ClassVar[int]
    OFF: Guard.Action
    REPORT: Guard.Action
    RULES_FIELD_NUMBER: _ClassVar[int]
    STANCES_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    body: Guard.Body
    bones: _containers.RepeatedCompositeFieldContainer[Guard.Bone]
    catch_up_seconds: float
    interpolation_seconds: float
    max_degrees_per_second: float
    max_root_speed: float
    rules: Guard.Rules
    stances: _containers.RepeatedCompositeFieldContainer[Guard.Stance]
    targets: _containers.RepeatedCompositeFieldContainer[Guard.Target]
    tolerance: float
    tolerance_degrees: float
    def __init__(self, rules: _Optional[_Union[Guard.Rules, _Mapping]] = ..., bones: _Optional[_Iterable[_Union[Guard.Bone, _Mapping]]] = ..., targets: _Optional[_Iterable[_Union[Guard.Target, _Mapping]]] = ..., max_degrees_per_second: _Optional[float] = ..., tolerance_degrees: _Optional[float] = ..., tolerance: _Optional[float] = ..., catch_up_seconds: _Optional[float] = ..., body: _Optional[_Union[Guard.Body, _Mapping]] = ..., stances: _Optional[_Iterable[_Union[Guard.Stance, _Mapping]]] = ..., max_root_speed: _Optional[float] = ..., interpolation_seconds: _Optional[float] = ...) -> None: ...

class Violation(_message.Message):
    __slots__ = ["amount", "bone", "corrected", "legal_position", "rule", "session", "slot"]
    class Rule(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    BAD_NUMBER: Violation.Rule
    BODY_SPEED: Violation.Rule
    BONE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    JOINT: Violation.Rule
    LEAN: Violation.Rule
    LEGAL_POSITION_FIELD_NUMBER: _ClassVar[int]
    PLACE: Violation.Rule
    ROOT_SPEED: Violation.Rule
    RULE_FIELD_NUMBER: _ClassVar[int]
    RULE_UNSPECIFIED: Violation.Rule
    SCALE: Violation.Rule
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SLOT_FIELD_NUMBER: _ClassVar[int]
    SPIN: Violation.Rule
    STRETCH: Violation.Rule
    TARGET_DISTANCE: Violation.Rule
    TARGET_SPEED: Violation.Rule
    TURN_SPEED: Violation.Rule
    TWIST: Violation.Rule
    amount: float
    bone: str
    corrected: bool
    legal_position: _geometry_pb2.Vec3
    rule: Violation.Rule
    session: int
    slot: str
    def __init__(self, session: _Optional[int] = ..., bone: _Optional[str] = ..., slot: _Optional[str] = ..., rule: _Optional[_Union[Violation.Rule, str]] = ..., amount: _Optional[float] = ..., corrected: bool = ..., legal_position: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
