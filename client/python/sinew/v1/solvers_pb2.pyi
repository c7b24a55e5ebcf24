from sinew.v1 import custom_pb2 as _custom_pb2
from sinew.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Aim(_message.Message):
    __slots__ = ["axis", "iterations", "role", "root", "socket", "target", "tip", "up_axis"]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    SOCKET_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TIP_FIELD_NUMBER: _ClassVar[int]
    UP_AXIS_FIELD_NUMBER: _ClassVar[int]
    axis: _geometry_pb2.Vec3
    iterations: int
    role: str
    root: str
    socket: str
    target: str
    tip: str
    up_axis: _geometry_pb2.Vec3
    def __init__(self, role: _Optional[str] = ..., root: _Optional[str] = ..., tip: _Optional[str] = ..., target: _Optional[str] = ..., axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., iterations: _Optional[int] = ..., socket: _Optional[str] = ..., up_axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...

class Chain(_message.Message):
    __slots__ = ["bend_strength", "bend_toward", "bones_above_tip", "iterations", "joints", "limit_speed", "match_axis", "match_rotation", "method", "restarts", "root", "seed", "spread", "start_from", "target", "tip", "tips", "tolerance", "tolerance_degrees"]
    class Method(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Start(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Tip(_message.Message):
        __slots__ = ["bone", "measured_in", "target"]
        BONE_FIELD_NUMBER: _ClassVar[int]
        MEASURED_IN_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        bone: str
        measured_in: str
        target: str
        def __init__(self, bone: _Optional[str] = ..., target: _Optional[str] = ..., measured_in: _Optional[str] = ...) -> None: ...
    BEND_STRENGTH_FIELD_NUMBER: _ClassVar[int]
    BEND_TOWARD_FIELD_NUMBER: _ClassVar[int]
    BONES_ABOVE_TIP_FIELD_NUMBER: _ClassVar[int]
    CCD: Chain.Method
    DLS: Chain.Method
    FABRIK: Chain.Method
    INPUT_POSE: Chain.Start
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    JOINTS_FIELD_NUMBER: _ClassVar[int]
    LAST_SOLUTION: Chain.Start
    LIMIT_SPEED_FIELD_NUMBER: _ClassVar[int]
    MATCH_AXIS_FIELD_NUMBER: _ClassVar[int]
    MATCH_ROTATION_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    START_FROM_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TIPS_FIELD_NUMBER: _ClassVar[int]
    TIP_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    TWO_BONE: Chain.Method
    bend_strength: float
    bend_toward: str
    bones_above_tip: int
    iterations: int
    joints: _containers.RepeatedCompositeFieldContainer[Joint]
    limit_speed: bool
    match_axis: _geometry_pb2.Vec3
    match_rotation: bool
    method: Chain.Method
    restarts: int
    root: str
    seed: int
    spread: float
    start_from: Chain.Start
    target: str
    tip: str
    tips: _containers.RepeatedCompositeFieldContainer[Chain.Tip]
    tolerance: float
    tolerance_degrees: float
    def __init__(self, root: _Optional[str] = ..., tip: _Optional[str] = ..., joints: _Optional[_Iterable[_Union[Joint, _Mapping]]] = ..., bones_above_tip: _Optional[int] = ..., target: _Optional[str] = ..., method: _Optional[_Union[Chain.Method, str]] = ..., iterations: _Optional[int] = ..., tolerance: _Optional[float] = ..., bend_toward: _Optional[str] = ..., bend_strength: _Optional[float] = ..., spread: _Optional[float] = ..., match_rotation: bool = ..., start_from: _Optional[_Union[Chain.Start, str]] = ..., tips: _Optional[_Iterable[_Union[Chain.Tip, _Mapping]]] = ..., restarts: _Optional[int] = ..., seed: _Optional[int] = ..., tolerance_degrees: _Optional[float] = ..., match_axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., limit_speed: bool = ...) -> None: ...

class FootLock(_message.Message):
    __slots__ = ["contacts", "half_life_seconds", "max_height", "max_speed", "release_degrees", "release_distance"]
    class ContactsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CONTACTS_FIELD_NUMBER: _ClassVar[int]
    HALF_LIFE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_FIELD_NUMBER: _ClassVar[int]
    RELEASE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    RELEASE_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    contacts: _containers.ScalarMap[str, str]
    half_life_seconds: float
    max_height: float
    max_speed: float
    release_degrees: float
    release_distance: float
    def __init__(self, contacts: _Optional[_Mapping[str, str]] = ..., max_speed: _Optional[float] = ..., max_height: _Optional[float] = ..., release_distance: _Optional[float] = ..., release_degrees: _Optional[float] = ..., half_life_seconds: _Optional[float] = ...) -> None: ...

class Grounder(_message.Message):
    __slots__ = ["body_tilt", "grounding", "legs", "max_tilt_degrees", "pelvis"]
    class Leg(_message.Message):
        __slots__ = ["bend_hint", "mid", "pole", "role", "root", "target", "tip", "toe"]
        BEND_HINT_FIELD_NUMBER: _ClassVar[int]
        MID_FIELD_NUMBER: _ClassVar[int]
        POLE_FIELD_NUMBER: _ClassVar[int]
        ROLE_FIELD_NUMBER: _ClassVar[int]
        ROOT_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        TIP_FIELD_NUMBER: _ClassVar[int]
        TOE_FIELD_NUMBER: _ClassVar[int]
        bend_hint: _geometry_pb2.Vec3
        mid: str
        pole: str
        role: str
        root: str
        target: str
        tip: str
        toe: str
        def __init__(self, role: _Optional[str] = ..., root: _Optional[str] = ..., mid: _Optional[str] = ..., tip: _Optional[str] = ..., toe: _Optional[str] = ..., target: _Optional[str] = ..., pole: _Optional[str] = ..., bend_hint: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    BODY_TILT_FIELD_NUMBER: _ClassVar[int]
    GROUNDING_FIELD_NUMBER: _ClassVar[int]
    LEGS_FIELD_NUMBER: _ClassVar[int]
    MAX_TILT_DEGREES_FIELD_NUMBER: _ClassVar[int]
    PELVIS_FIELD_NUMBER: _ClassVar[int]
    body_tilt: float
    grounding: Grounding
    legs: _containers.RepeatedCompositeFieldContainer[Grounder.Leg]
    max_tilt_degrees: float
    pelvis: str
    def __init__(self, pelvis: _Optional[str] = ..., legs: _Optional[_Iterable[_Union[Grounder.Leg, _Mapping]]] = ..., grounding: _Optional[_Union[Grounding, _Mapping]] = ..., body_tilt: _Optional[float] = ..., max_tilt_degrees: _Optional[float] = ...) -> None: ...

class Grounding(_message.Message):
    __slots__ = ["foot_height", "foot_lock", "half_life_seconds", "max_slope_degrees", "max_step", "ray_down", "ray_up"]
    FOOT_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FOOT_LOCK_FIELD_NUMBER: _ClassVar[int]
    HALF_LIFE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_SLOPE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    MAX_STEP_FIELD_NUMBER: _ClassVar[int]
    RAY_DOWN_FIELD_NUMBER: _ClassVar[int]
    RAY_UP_FIELD_NUMBER: _ClassVar[int]
    foot_height: float
    foot_lock: FootLock
    half_life_seconds: float
    max_slope_degrees: float
    max_step: float
    ray_down: float
    ray_up: float
    def __init__(self, max_slope_degrees: _Optional[float] = ..., foot_height: _Optional[float] = ..., half_life_seconds: _Optional[float] = ..., ray_up: _Optional[float] = ..., ray_down: _Optional[float] = ..., max_step: _Optional[float] = ..., foot_lock: _Optional[_Union[FootLock, _Mapping]] = ...) -> None: ...

class HumanoidIk(_message.Message):
    __slots__ = ["grounding", "left_foot", "left_hand", "look", "right_foot", "right_hand"]
    class Look(_message.Message):
        __slots__ = ["body_weight", "clamp_degrees", "clamp_pitch_degrees", "half_life_seconds", "max_speed_degrees", "target", "weight"]
        BODY_WEIGHT_FIELD_NUMBER: _ClassVar[int]
        CLAMP_DEGREES_FIELD_NUMBER: _ClassVar[int]
        CLAMP_PITCH_DEGREES_FIELD_NUMBER: _ClassVar[int]
        HALF_LIFE_SECONDS_FIELD_NUMBER: _ClassVar[int]
        MAX_SPEED_DEGREES_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        body_weight: float
        clamp_degrees: float
        clamp_pitch_degrees: float
        half_life_seconds: float
        max_speed_degrees: float
        target: str
        weight: float
        def __init__(self, target: _Optional[str] = ..., weight: _Optional[float] = ..., clamp_degrees: _Optional[float] = ..., body_weight: _Optional[float] = ..., half_life_seconds: _Optional[float] = ..., clamp_pitch_degrees: _Optional[float] = ..., max_speed_degrees: _Optional[float] = ...) -> None: ...
    class Part(_message.Message):
        __slots__ = ["pole", "softness", "target", "weight"]
        POLE_FIELD_NUMBER: _ClassVar[int]
        SOFTNESS_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        pole: str
        softness: float
        target: str
        weight: float
        def __init__(self, target: _Optional[str] = ..., weight: _Optional[float] = ..., pole: _Optional[str] = ..., softness: _Optional[float] = ...) -> None: ...
    GROUNDING_FIELD_NUMBER: _ClassVar[int]
    LEFT_FOOT_FIELD_NUMBER: _ClassVar[int]
    LEFT_HAND_FIELD_NUMBER: _ClassVar[int]
    LOOK_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FOOT_FIELD_NUMBER: _ClassVar[int]
    RIGHT_HAND_FIELD_NUMBER: _ClassVar[int]
    grounding: Grounding
    left_foot: HumanoidIk.Part
    left_hand: HumanoidIk.Part
    look: HumanoidIk.Look
    right_foot: HumanoidIk.Part
    right_hand: HumanoidIk.Part
    def __init__(self, grounding: _Optional[_Union[Grounding, _Mapping]] = ..., left_hand: _Optional[_Union[HumanoidIk.Part, _Mapping]] = ..., right_hand: _Optional[_Union[HumanoidIk.Part, _Mapping]] = ..., left_foot: _Optional[_Union[HumanoidIk.Part, _Mapping]] = ..., right_foot: _Optional[_Union[HumanoidIk.Part, _Mapping]] = ..., look: _Optional[_Union[HumanoidIk.Look, _Mapping]] = ...) -> None: ...

class Joint(_message.Message):
    __slots__ = ["bone", "cone_degrees", "custom_axis", "hinge", "limit", "max_speed", "mimic", "slide", "twist"]
    class Hinge(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Limit(_message.Message):
        __slots__ = ["axis", "max_degrees", "min_degrees"]
        AXIS_FIELD_NUMBER: _ClassVar[int]
        MAX_DEGREES_FIELD_NUMBER: _ClassVar[int]
        MIN_DEGREES_FIELD_NUMBER: _ClassVar[int]
        axis: _geometry_pb2.Vec3
        max_degrees: float
        min_degrees: float
        def __init__(self, min_degrees: _Optional[float] = ..., max_degrees: _Optional[float] = ..., axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    class Mimic(_message.Message):
        __slots__ = ["leader", "multiplier", "offset"]
        LEADER_FIELD_NUMBER: _ClassVar[int]
        MULTIPLIER_FIELD_NUMBER: _ClassVar[int]
        OFFSET_FIELD_NUMBER: _ClassVar[int]
        leader: str
        multiplier: float
        offset: float
        def __init__(self, leader: _Optional[str] = ..., multiplier: _Optional[float] = ..., offset: _Optional[float] = ...) -> None: ...
    class Slide(_message.Message):
        __slots__ = ["axis", "max", "min"]
        AXIS_FIELD_NUMBER: _ClassVar[int]
        MAX_FIELD_NUMBER: _ClassVar[int]
        MIN_FIELD_NUMBER: _ClassVar[int]
        axis: _geometry_pb2.Vec3
        max: float
        min: float
        def __init__(self, axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...
    BONE_FIELD_NUMBER: _ClassVar[int]
    CONE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    CUSTOM: Joint.Hinge
    CUSTOM_AXIS_FIELD_NUMBER: _ClassVar[int]
    FREE: Joint.Hinge
    HINGE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_FIELD_NUMBER: _ClassVar[int]
    MIMIC_FIELD_NUMBER: _ClassVar[int]
    SLIDE_FIELD_NUMBER: _ClassVar[int]
    TWIST_FIELD_NUMBER: _ClassVar[int]
    X: Joint.Hinge
    Y: Joint.Hinge
    Z: Joint.Hinge
    bone: str
    cone_degrees: float
    custom_axis: _geometry_pb2.Vec3
    hinge: Joint.Hinge
    limit: Joint.Limit
    max_speed: float
    mimic: Joint.Mimic
    slide: Joint.Slide
    twist: Joint.Limit
    def __init__(self, bone: _Optional[str] = ..., hinge: _Optional[_Union[Joint.Hinge, str]] = ..., custom_axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., limit: _Optional[_Union[Joint.Limit, _Mapping]] = ..., cone_degrees: _Optional[float] = ..., twist: _Optional[_Union[Joint.Limit, _Mapping]] = ..., slide: _Optional[_Union[Joint.Slide, _Mapping]] = ..., mimic: _Optional[_Union[Joint.Mimic, _Mapping]] = ..., max_speed: _Optional[float] = ...) -> None: ...

class Limb(_message.Message):
    __slots__ = ["bend_hint", "mid", "pole", "role", "root", "rotation_weight", "softness", "target", "tip", "twist_bones"]
    class TwistBone(_message.Message):
        __slots__ = ["bone", "share"]
        BONE_FIELD_NUMBER: _ClassVar[int]
        SHARE_FIELD_NUMBER: _ClassVar[int]
        bone: str
        share: float
        def __init__(self, bone: _Optional[str] = ..., share: _Optional[float] = ...) -> None: ...
    BEND_HINT_FIELD_NUMBER: _ClassVar[int]
    MID_FIELD_NUMBER: _ClassVar[int]
    POLE_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    ROTATION_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    SOFTNESS_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TIP_FIELD_NUMBER: _ClassVar[int]
    TWIST_BONES_FIELD_NUMBER: _ClassVar[int]
    bend_hint: _geometry_pb2.Vec3
    mid: str
    pole: str
    role: str
    root: str
    rotation_weight: float
    softness: float
    target: str
    tip: str
    twist_bones: _containers.RepeatedCompositeFieldContainer[Limb.TwistBone]
    def __init__(self, role: _Optional[str] = ..., root: _Optional[str] = ..., mid: _Optional[str] = ..., tip: _Optional[str] = ..., target: _Optional[str] = ..., pole: _Optional[str] = ..., rotation_weight: _Optional[float] = ..., softness: _Optional[float] = ..., twist_bones: _Optional[_Iterable[_Union[Limb.TwistBone, _Mapping]]] = ..., bend_hint: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...

class LookAt(_message.Message):
    __slots__ = ["axis", "body_weight", "clamp_degrees", "clamp_pitch_degrees", "half_life_seconds", "max_speed_degrees", "root", "target", "tip"]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    BODY_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    CLAMP_DEGREES_FIELD_NUMBER: _ClassVar[int]
    CLAMP_PITCH_DEGREES_FIELD_NUMBER: _ClassVar[int]
    HALF_LIFE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_DEGREES_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TIP_FIELD_NUMBER: _ClassVar[int]
    axis: _geometry_pb2.Vec3
    body_weight: float
    clamp_degrees: float
    clamp_pitch_degrees: float
    half_life_seconds: float
    max_speed_degrees: float
    root: str
    target: str
    tip: str
    def __init__(self, root: _Optional[str] = ..., tip: _Optional[str] = ..., target: _Optional[str] = ..., axis: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., body_weight: _Optional[float] = ..., clamp_degrees: _Optional[float] = ..., half_life_seconds: _Optional[float] = ..., clamp_pitch_degrees: _Optional[float] = ..., max_speed_degrees: _Optional[float] = ...) -> None: ...

class Solver(_message.Message):
    __slots__ = ["active", "aim", "chain", "custom", "grounder", "humanoid", "limb", "look_at", "name", "weapon_aim", "weight", "whole_body"]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    AIM_FIELD_NUMBER: _ClassVar[int]
    CHAIN_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_FIELD_NUMBER: _ClassVar[int]
    GROUNDER_FIELD_NUMBER: _ClassVar[int]
    HUMANOID_FIELD_NUMBER: _ClassVar[int]
    LIMB_FIELD_NUMBER: _ClassVar[int]
    LOOK_AT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    WEAPON_AIM_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    WHOLE_BODY_FIELD_NUMBER: _ClassVar[int]
    active: bool
    aim: Aim
    chain: Chain
    custom: _custom_pb2.Custom
    grounder: Grounder
    humanoid: HumanoidIk
    limb: Limb
    look_at: LookAt
    name: str
    weapon_aim: WeaponAim
    weight: float
    whole_body: WholeBody
    def __init__(self, name: _Optional[str] = ..., weight: _Optional[float] = ..., active: bool = ..., limb: _Optional[_Union[Limb, _Mapping]] = ..., chain: _Optional[_Union[Chain, _Mapping]] = ..., look_at: _Optional[_Union[LookAt, _Mapping]] = ..., aim: _Optional[_Union[Aim, _Mapping]] = ..., humanoid: _Optional[_Union[HumanoidIk, _Mapping]] = ..., grounder: _Optional[_Union[Grounder, _Mapping]] = ..., weapon_aim: _Optional[_Union[WeaponAim, _Mapping]] = ..., whole_body: _Optional[_Union[WholeBody, _Mapping]] = ..., custom: _Optional[_Union[_custom_pb2.Custom, _Mapping]] = ...) -> None: ...

class WeaponAim(_message.Message):
    __slots__ = ["foregrip", "head_weight", "holding_arm", "match_grip_rotation", "max_pitch_degrees", "max_yaw_degrees", "muzzle", "other_arm", "pivot", "target", "tolerance", "tolerance_degrees"]
    FOREGRIP_FIELD_NUMBER: _ClassVar[int]
    HEAD_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    HOLDING_ARM_FIELD_NUMBER: _ClassVar[int]
    MATCH_GRIP_ROTATION_FIELD_NUMBER: _ClassVar[int]
    MAX_PITCH_DEGREES_FIELD_NUMBER: _ClassVar[int]
    MAX_YAW_DEGREES_FIELD_NUMBER: _ClassVar[int]
    MUZZLE_FIELD_NUMBER: _ClassVar[int]
    OTHER_ARM_FIELD_NUMBER: _ClassVar[int]
    PIVOT_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_DEGREES_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    foregrip: str
    head_weight: float
    holding_arm: Limb
    match_grip_rotation: bool
    max_pitch_degrees: float
    max_yaw_degrees: float
    muzzle: str
    other_arm: Limb
    pivot: str
    target: str
    tolerance: float
    tolerance_degrees: float
    def __init__(self, target: _Optional[str] = ..., muzzle: _Optional[str] = ..., foregrip: _Optional[str] = ..., max_pitch_degrees: _Optional[float] = ..., max_yaw_degrees: _Optional[float] = ..., holding_arm: _Optional[_Union[Limb, _Mapping]] = ..., other_arm: _Optional[_Union[Limb, _Mapping]] = ..., pivot: _Optional[str] = ..., match_grip_rotation: bool = ..., tolerance: _Optional[float] = ..., tolerance_degrees: _Optional[float] = ..., head_weight: _Optional[float] = ...) -> None: ...

class WholeBody(_message.Message):
    __slots__ = ["bones", "effectors", "grounding", "iterations", "pelvis", "pelvis_stiffness", "preset", "tolerance"]
    class Preset(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Bone(_message.Message):
        __slots__ = ["bend_hint", "bone", "role", "stiffness"]
        BEND_HINT_FIELD_NUMBER: _ClassVar[int]
        BONE_FIELD_NUMBER: _ClassVar[int]
        ROLE_FIELD_NUMBER: _ClassVar[int]
        STIFFNESS_FIELD_NUMBER: _ClassVar[int]
        bend_hint: _geometry_pb2.Vec3
        bone: str
        role: str
        stiffness: float
        def __init__(self, bone: _Optional[str] = ..., role: _Optional[str] = ..., stiffness: _Optional[float] = ..., bend_hint: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    class Effector(_message.Message):
        __slots__ = ["bone", "pinned", "position_weight", "role", "rotation_weight", "target"]
        BONE_FIELD_NUMBER: _ClassVar[int]
        PINNED_FIELD_NUMBER: _ClassVar[int]
        POSITION_WEIGHT_FIELD_NUMBER: _ClassVar[int]
        ROLE_FIELD_NUMBER: _ClassVar[int]
        ROTATION_WEIGHT_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        bone: str
        pinned: bool
        position_weight: float
        role: str
        rotation_weight: float
        target: str
        def __init__(self, bone: _Optional[str] = ..., role: _Optional[str] = ..., target: _Optional[str] = ..., position_weight: _Optional[float] = ..., rotation_weight: _Optional[float] = ..., pinned: bool = ...) -> None: ...
    BONES_FIELD_NUMBER: _ClassVar[int]
    EFFECTORS_FIELD_NUMBER: _ClassVar[int]
    GROUNDING_FIELD_NUMBER: _ClassVar[int]
    HEAD_AND_HANDS: WholeBody.Preset
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    PELVIS_FIELD_NUMBER: _ClassVar[int]
    PELVIS_STIFFNESS_FIELD_NUMBER: _ClassVar[int]
    PINNED_FEET: WholeBody.Preset
    PRESET_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    bones: _containers.RepeatedCompositeFieldContainer[WholeBody.Bone]
    effectors: _containers.RepeatedCompositeFieldContainer[WholeBody.Effector]
    grounding: Grounding
    iterations: int
    pelvis: str
    pelvis_stiffness: float
    preset: WholeBody.Preset
    tolerance: float
    def __init__(self, preset: _Optional[_Union[WholeBody.Preset, str]] = ..., effectors: _Optional[_Iterable[_Union[WholeBody.Effector, _Mapping]]] = ..., pelvis: _Optional[str] = ..., pelvis_stiffness: _Optional[float] = ..., bones: _Optional[_Iterable[_Union[WholeBody.Bone, _Mapping]]] = ..., grounding: _Optional[_Union[Grounding, _Mapping]] = ..., iterations: _Optional[int] = ..., tolerance: _Optional[float] = ...) -> None: ...
