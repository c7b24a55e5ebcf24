from sinew.v1 import geometry_pb2 as _geometry_pb2
from sinew.v1 import weights_pb2 as _weights_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Animator(_message.Message):
    __slots__ = ["initial", "layers", "states", "transitions"]
    class Blend(_message.Message):
        __slots__ = ["half_life_seconds", "parameter", "parameter_y", "points"]
        class Point(_message.Message):
            __slots__ = ["clip", "x", "y"]
            CLIP_FIELD_NUMBER: _ClassVar[int]
            X_FIELD_NUMBER: _ClassVar[int]
            Y_FIELD_NUMBER: _ClassVar[int]
            clip: str
            x: float
            y: float
            def __init__(self, clip: _Optional[str] = ..., x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...
        HALF_LIFE_SECONDS_FIELD_NUMBER: _ClassVar[int]
        PARAMETER_FIELD_NUMBER: _ClassVar[int]
        PARAMETER_Y_FIELD_NUMBER: _ClassVar[int]
        POINTS_FIELD_NUMBER: _ClassVar[int]
        half_life_seconds: float
        parameter: str
        parameter_y: str
        points: _containers.RepeatedCompositeFieldContainer[Animator.Blend.Point]
        def __init__(self, parameter: _Optional[str] = ..., parameter_y: _Optional[str] = ..., points: _Optional[_Iterable[_Union[Animator.Blend.Point, _Mapping]]] = ..., half_life_seconds: _Optional[float] = ...) -> None: ...
    class Condition(_message.Message):
        __slots__ = ["op", "parameter", "value"]
        OP_FIELD_NUMBER: _ClassVar[int]
        PARAMETER_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        op: _weights_pb2.Comparison
        parameter: str
        value: float
        def __init__(self, parameter: _Optional[str] = ..., op: _Optional[_Union[_weights_pb2.Comparison, str]] = ..., value: _Optional[float] = ...) -> None: ...
    class Layer(_message.Message):
        __slots__ = ["additive", "blend_in_seconds", "blend_out_seconds", "initial", "mask", "mask_exclude", "mask_weights", "name", "reference", "reference_at", "space", "weight", "weight_parameter"]
        class Space(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = []
        class MaskWeightsEntry(_message.Message):
            __slots__ = ["key", "value"]
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: float
            def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
        ADDITIVE_FIELD_NUMBER: _ClassVar[int]
        BLEND_IN_SECONDS_FIELD_NUMBER: _ClassVar[int]
        BLEND_OUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
        CHARACTER: Animator.Layer.Space
        INITIAL_FIELD_NUMBER: _ClassVar[int]
        LOCAL: Animator.Layer.Space
        MASK_EXCLUDE_FIELD_NUMBER: _ClassVar[int]
        MASK_FIELD_NUMBER: _ClassVar[int]
        MASK_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        REFERENCE_AT_FIELD_NUMBER: _ClassVar[int]
        REFERENCE_FIELD_NUMBER: _ClassVar[int]
        SPACE_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_PARAMETER_FIELD_NUMBER: _ClassVar[int]
        additive: bool
        blend_in_seconds: float
        blend_out_seconds: float
        initial: str
        mask: Animator.Mask
        mask_exclude: _containers.RepeatedScalarFieldContainer[str]
        mask_weights: _containers.ScalarMap[str, float]
        name: str
        reference: str
        reference_at: float
        space: Animator.Layer.Space
        weight: float
        weight_parameter: str
        def __init__(self, name: _Optional[str] = ..., mask: _Optional[_Union[Animator.Mask, _Mapping]] = ..., additive: bool = ..., initial: _Optional[str] = ..., mask_exclude: _Optional[_Iterable[str]] = ..., mask_weights: _Optional[_Mapping[str, float]] = ..., reference: _Optional[str] = ..., reference_at: _Optional[float] = ..., weight: _Optional[float] = ..., weight_parameter: _Optional[str] = ..., blend_in_seconds: _Optional[float] = ..., blend_out_seconds: _Optional[float] = ..., space: _Optional[_Union[Animator.Layer.Space, str]] = ...) -> None: ...
    class Mask(_message.Message):
        __slots__ = ["bones"]
        BONES_FIELD_NUMBER: _ClassVar[int]
        bones: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, bones: _Optional[_Iterable[str]] = ...) -> None: ...
    class State(_message.Message):
        __slots__ = ["blend", "clip", "from_seconds", "locomotion", "name", "once", "root_motion", "speed", "speed_parameter", "start_at", "to_seconds"]
        BLEND_FIELD_NUMBER: _ClassVar[int]
        CLIP_FIELD_NUMBER: _ClassVar[int]
        FROM_SECONDS_FIELD_NUMBER: _ClassVar[int]
        LOCOMOTION_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        ONCE_FIELD_NUMBER: _ClassVar[int]
        ROOT_MOTION_FIELD_NUMBER: _ClassVar[int]
        SPEED_FIELD_NUMBER: _ClassVar[int]
        SPEED_PARAMETER_FIELD_NUMBER: _ClassVar[int]
        START_AT_FIELD_NUMBER: _ClassVar[int]
        TO_SECONDS_FIELD_NUMBER: _ClassVar[int]
        blend: Animator.Blend
        clip: str
        from_seconds: float
        locomotion: Locomotion
        name: str
        once: bool
        root_motion: bool
        speed: float
        speed_parameter: str
        start_at: float
        to_seconds: float
        def __init__(self, name: _Optional[str] = ..., clip: _Optional[str] = ..., once: bool = ..., blend: _Optional[_Union[Animator.Blend, _Mapping]] = ..., from_seconds: _Optional[float] = ..., to_seconds: _Optional[float] = ..., start_at: _Optional[float] = ..., speed: _Optional[float] = ..., speed_parameter: _Optional[str] = ..., locomotion: _Optional[_Union[Locomotion, _Mapping]] = ..., root_motion: bool = ...) -> None: ...
    class Transition(_message.Message):
        __slots__ = ["conditions", "exit_time", "fade_seconds", "from_state", "to_state"]
        CONDITIONS_FIELD_NUMBER: _ClassVar[int]
        EXIT_TIME_FIELD_NUMBER: _ClassVar[int]
        FADE_SECONDS_FIELD_NUMBER: _ClassVar[int]
        FROM_STATE_FIELD_NUMBER: _ClassVar[int]
        TO_STATE_FIELD_NUMBER: _ClassVar[int]
        conditions: _containers.RepeatedCompositeFieldContainer[Animator.Condition]
        exit_time: float
        fade_seconds: float
        from_state: str
        to_state: str
        def __init__(self, from_state: _Optional[str] = ..., to_state: _Optional[str] = ..., conditions: _Optional[_Iterable[_Union[Animator.Condition, _Mapping]]] = ..., exit_time: _Optional[float] = ..., fade_seconds: _Optional[float] = ...) -> None: ...
    INITIAL_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    initial: str
    layers: _containers.RepeatedCompositeFieldContainer[Animator.Layer]
    states: _containers.RepeatedCompositeFieldContainer[Animator.State]
    transitions: _containers.RepeatedCompositeFieldContainer[Animator.Transition]
    def __init__(self, states: _Optional[_Iterable[_Union[Animator.State, _Mapping]]] = ..., initial: _Optional[str] = ..., layers: _Optional[_Iterable[_Union[Animator.Layer, _Mapping]]] = ..., transitions: _Optional[_Iterable[_Union[Animator.Transition, _Mapping]]] = ...) -> None: ...

class Clip(_message.Message):
    __slots__ = ["curves", "events", "name", "seconds", "tracks", "travel"]
    class Interpolation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Curve(_message.Message):
        __slots__ = ["keys", "name"]
        KEYS_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        keys: Clip.Keys
        name: str
        def __init__(self, name: _Optional[str] = ..., keys: _Optional[_Union[Clip.Keys, _Mapping]] = ...) -> None: ...
    class Event(_message.Message):
        __slots__ = ["bone", "name", "seconds"]
        BONE_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        SECONDS_FIELD_NUMBER: _ClassVar[int]
        bone: str
        name: str
        seconds: float
        def __init__(self, name: _Optional[str] = ..., seconds: _Optional[float] = ..., bone: _Optional[str] = ...) -> None: ...
    class Keys(_message.Message):
        __slots__ = ["interpolation", "times", "values"]
        INTERPOLATION_FIELD_NUMBER: _ClassVar[int]
        TIMES_FIELD_NUMBER: _ClassVar[int]
        VALUES_FIELD_NUMBER: _ClassVar[int]
        interpolation: Clip.Interpolation
        times: _containers.RepeatedScalarFieldContainer[float]
        values: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, times: _Optional[_Iterable[float]] = ..., values: _Optional[_Iterable[float]] = ..., interpolation: _Optional[_Union[Clip.Interpolation, str]] = ...) -> None: ...
    class Track(_message.Message):
        __slots__ = ["bone", "rotation", "scale", "translation"]
        BONE_FIELD_NUMBER: _ClassVar[int]
        ROTATION_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        TRANSLATION_FIELD_NUMBER: _ClassVar[int]
        bone: str
        rotation: Clip.Keys
        scale: Clip.Keys
        translation: Clip.Keys
        def __init__(self, bone: _Optional[str] = ..., translation: _Optional[_Union[Clip.Keys, _Mapping]] = ..., rotation: _Optional[_Union[Clip.Keys, _Mapping]] = ..., scale: _Optional[_Union[Clip.Keys, _Mapping]] = ...) -> None: ...
    CUBIC: Clip.Interpolation
    CURVES_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    LINEAR: Clip.Interpolation
    NAME_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    STEP: Clip.Interpolation
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    TRAVEL_FIELD_NUMBER: _ClassVar[int]
    curves: _containers.RepeatedCompositeFieldContainer[Clip.Curve]
    events: _containers.RepeatedCompositeFieldContainer[Clip.Event]
    name: str
    seconds: float
    tracks: _containers.RepeatedCompositeFieldContainer[Clip.Track]
    travel: Clip.Keys
    def __init__(self, name: _Optional[str] = ..., tracks: _Optional[_Iterable[_Union[Clip.Track, _Mapping]]] = ..., curves: _Optional[_Iterable[_Union[Clip.Curve, _Mapping]]] = ..., seconds: _Optional[float] = ..., travel: _Optional[_Union[Clip.Keys, _Mapping]] = ..., events: _Optional[_Iterable[_Union[Clip.Event, _Mapping]]] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ["bone", "name", "position"]
    BONE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    bone: str
    name: str
    position: _geometry_pb2.Vec3
    def __init__(self, name: _Optional[str] = ..., bone: _Optional[str] = ..., position: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...

class EventColumns(_message.Message):
    __slots__ = ["counts", "indices", "kinds", "positions"]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    counts: bytes
    indices: bytes
    kinds: _containers.RepeatedCompositeFieldContainer[Event]
    positions: bytes
    def __init__(self, counts: _Optional[bytes] = ..., kinds: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., indices: _Optional[bytes] = ..., positions: _Optional[bytes] = ...) -> None: ...

class LevelOfDetail(_message.Message):
    __slots__ = ["bands", "margin", "observers"]
    class Band(_message.Message):
        __slots__ = ["from_distance", "period"]
        FROM_DISTANCE_FIELD_NUMBER: _ClassVar[int]
        PERIOD_FIELD_NUMBER: _ClassVar[int]
        from_distance: float
        period: int
        def __init__(self, from_distance: _Optional[float] = ..., period: _Optional[int] = ...) -> None: ...
    BANDS_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    OBSERVERS_FIELD_NUMBER: _ClassVar[int]
    bands: _containers.RepeatedCompositeFieldContainer[LevelOfDetail.Band]
    margin: float
    observers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, bands: _Optional[_Iterable[_Union[LevelOfDetail.Band, _Mapping]]] = ..., observers: _Optional[_Iterable[str]] = ..., margin: _Optional[float] = ...) -> None: ...

class Locomotion(_message.Message):
    __slots__ = ["clips", "facing", "feet", "gaits", "idle", "lean", "max_turn_degrees", "variety"]
    class Facing(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Contact(_message.Message):
        __slots__ = ["down_seconds", "foot", "up_seconds"]
        DOWN_SECONDS_FIELD_NUMBER: _ClassVar[int]
        FOOT_FIELD_NUMBER: _ClassVar[int]
        UP_SECONDS_FIELD_NUMBER: _ClassVar[int]
        down_seconds: float
        foot: str
        up_seconds: float
        def __init__(self, foot: _Optional[str] = ..., down_seconds: _Optional[float] = ..., up_seconds: _Optional[float] = ...) -> None: ...
    class Gait(_message.Message):
        __slots__ = ["clip", "contacts", "direction_degrees", "from_seconds", "speed", "to_seconds"]
        CLIP_FIELD_NUMBER: _ClassVar[int]
        CONTACTS_FIELD_NUMBER: _ClassVar[int]
        DIRECTION_DEGREES_FIELD_NUMBER: _ClassVar[int]
        FROM_SECONDS_FIELD_NUMBER: _ClassVar[int]
        SPEED_FIELD_NUMBER: _ClassVar[int]
        TO_SECONDS_FIELD_NUMBER: _ClassVar[int]
        clip: str
        contacts: _containers.RepeatedCompositeFieldContainer[Locomotion.Contact]
        direction_degrees: float
        from_seconds: float
        speed: float
        to_seconds: float
        def __init__(self, clip: _Optional[str] = ..., from_seconds: _Optional[float] = ..., to_seconds: _Optional[float] = ..., speed: _Optional[float] = ..., direction_degrees: _Optional[float] = ..., contacts: _Optional[_Iterable[_Union[Locomotion.Contact, _Mapping]]] = ...) -> None: ...
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    FACING_FIELD_NUMBER: _ClassVar[int]
    FEET_FIELD_NUMBER: _ClassVar[int]
    GAITS_FIELD_NUMBER: _ClassVar[int]
    IDLE_FIELD_NUMBER: _ClassVar[int]
    LEAN_FIELD_NUMBER: _ClassVar[int]
    MAX_TURN_DEGREES_FIELD_NUMBER: _ClassVar[int]
    ROOT: Locomotion.Facing
    TRAVEL: Locomotion.Facing
    VARIETY_FIELD_NUMBER: _ClassVar[int]
    clips: _containers.RepeatedScalarFieldContainer[str]
    facing: Locomotion.Facing
    feet: _containers.RepeatedScalarFieldContainer[str]
    gaits: _containers.RepeatedCompositeFieldContainer[Locomotion.Gait]
    idle: str
    lean: float
    max_turn_degrees: float
    variety: float
    def __init__(self, clips: _Optional[_Iterable[str]] = ..., facing: _Optional[_Union[Locomotion.Facing, str]] = ..., gaits: _Optional[_Iterable[_Union[Locomotion.Gait, _Mapping]]] = ..., idle: _Optional[str] = ..., feet: _Optional[_Iterable[str]] = ..., variety: _Optional[float] = ..., lean: _Optional[float] = ..., max_turn_degrees: _Optional[float] = ...) -> None: ...

class LocomotionStudy(_message.Message):
    __slots__ = ["feet", "findings", "state"]
    class Finding(_message.Message):
        __slots__ = ["clip", "gait", "idle", "reason", "stride", "travels", "used"]
        CLIP_FIELD_NUMBER: _ClassVar[int]
        GAIT_FIELD_NUMBER: _ClassVar[int]
        IDLE_FIELD_NUMBER: _ClassVar[int]
        REASON_FIELD_NUMBER: _ClassVar[int]
        STRIDE_FIELD_NUMBER: _ClassVar[int]
        TRAVELS_FIELD_NUMBER: _ClassVar[int]
        USED_FIELD_NUMBER: _ClassVar[int]
        clip: str
        gait: Locomotion.Gait
        idle: bool
        reason: str
        stride: float
        travels: bool
        used: bool
        def __init__(self, clip: _Optional[str] = ..., used: bool = ..., idle: bool = ..., gait: _Optional[_Union[Locomotion.Gait, _Mapping]] = ..., stride: _Optional[float] = ..., travels: bool = ..., reason: _Optional[str] = ...) -> None: ...
    FEET_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    feet: _containers.RepeatedScalarFieldContainer[str]
    findings: _containers.RepeatedCompositeFieldContainer[LocomotionStudy.Finding]
    state: str
    def __init__(self, state: _Optional[str] = ..., feet: _Optional[_Iterable[str]] = ..., findings: _Optional[_Iterable[_Union[LocomotionStudy.Finding, _Mapping]]] = ...) -> None: ...

class Play(_message.Message):
    __slots__ = ["at_seconds", "fade_seconds", "layer", "once", "state", "stop", "weight"]
    AT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FADE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    ONCE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    at_seconds: float
    fade_seconds: float
    layer: str
    once: bool
    state: str
    stop: bool
    weight: float
    def __init__(self, state: _Optional[str] = ..., layer: _Optional[str] = ..., at_seconds: _Optional[float] = ..., fade_seconds: _Optional[float] = ..., stop: bool = ..., weight: _Optional[float] = ..., once: bool = ...) -> None: ...

class Playing(_message.Message):
    __slots__ = ["clip", "current", "layer", "seconds", "state", "weight"]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    clip: str
    current: bool
    layer: str
    seconds: float
    state: str
    weight: float
    def __init__(self, layer: _Optional[str] = ..., state: _Optional[str] = ..., clip: _Optional[str] = ..., seconds: _Optional[float] = ..., weight: _Optional[float] = ..., current: bool = ...) -> None: ...

class PlayingColumns(_message.Message):
    __slots__ = ["clips", "counts", "current", "layers", "seconds", "states", "weights"]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    clips: bytes
    counts: bytes
    current: bytes
    layers: bytes
    seconds: bytes
    states: bytes
    weights: bytes
    def __init__(self, counts: _Optional[bytes] = ..., layers: _Optional[bytes] = ..., states: _Optional[bytes] = ..., clips: _Optional[bytes] = ..., seconds: _Optional[bytes] = ..., weights: _Optional[bytes] = ..., current: _Optional[bytes] = ...) -> None: ...

class Skin(_message.Message):
    __slots__ = ["bones", "file_skins", "inverse_bind_matrices", "name"]
    BONES_FIELD_NUMBER: _ClassVar[int]
    FILE_SKINS_FIELD_NUMBER: _ClassVar[int]
    INVERSE_BIND_MATRICES_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    bones: _containers.RepeatedScalarFieldContainer[str]
    file_skins: _containers.RepeatedScalarFieldContainer[int]
    inverse_bind_matrices: _containers.RepeatedScalarFieldContainer[float]
    name: str
    def __init__(self, name: _Optional[str] = ..., bones: _Optional[_Iterable[str]] = ..., inverse_bind_matrices: _Optional[_Iterable[float]] = ..., file_skins: _Optional[_Iterable[int]] = ...) -> None: ...
