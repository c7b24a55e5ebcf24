from sinew.v1 import animation_pb2 as _animation_pb2
from sinew.v1 import frame_pb2 as _frame_pb2
from sinew.v1 import hitboxes_pb2 as _hitboxes_pb2
from sinew.v1 import problem_pb2 as _problem_pb2
from sinew.v1 import rig_pb2 as _rig_pb2
from sinew.v1 import scenario_pb2 as _scenario_pb2
from sinew.v1 import scene_pb2 as _scene_pb2
from sinew.v1 import snapshot_pb2 as _snapshot_pb2
from sinew.v1 import tick_pb2 as _tick_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckRigRequest(_message.Message):
    __slots__ = ["rig"]
    RIG_FIELD_NUMBER: _ClassVar[int]
    rig: _rig_pb2.Rig
    def __init__(self, rig: _Optional[_Union[_rig_pb2.Rig, _Mapping]] = ...) -> None: ...

class CheckRigResponse(_message.Message):
    __slots__ = ["facings", "fixed_rig", "fixes", "locomotion", "ok", "problems", "slots"]
    FACINGS_FIELD_NUMBER: _ClassVar[int]
    FIXED_RIG_FIELD_NUMBER: _ClassVar[int]
    FIXES_FIELD_NUMBER: _ClassVar[int]
    LOCOMOTION_FIELD_NUMBER: _ClassVar[int]
    OK_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    facings: _containers.RepeatedCompositeFieldContainer[Facing]
    fixed_rig: _rig_pb2.Rig
    fixes: _containers.RepeatedCompositeFieldContainer[Fix]
    locomotion: _containers.RepeatedCompositeFieldContainer[_animation_pb2.LocomotionStudy]
    ok: bool
    problems: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Problem]
    slots: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ok: bool = ..., problems: _Optional[_Iterable[_Union[_problem_pb2.Problem, _Mapping]]] = ..., slots: _Optional[_Iterable[str]] = ..., fixes: _Optional[_Iterable[_Union[Fix, _Mapping]]] = ..., fixed_rig: _Optional[_Union[_rig_pb2.Rig, _Mapping]] = ..., facings: _Optional[_Iterable[_Union[Facing, _Mapping]]] = ..., locomotion: _Optional[_Iterable[_Union[_animation_pb2.LocomotionStudy, _Mapping]]] = ...) -> None: ...

class CreateSceneRequest(_message.Message):
    __slots__ = ["scene"]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    scene: _scene_pb2.Scene
    def __init__(self, scene: _Optional[_Union[_scene_pb2.Scene, _Mapping]] = ...) -> None: ...

class CreateSceneResponse(_message.Message):
    __slots__ = ["info", "problems"]
    INFO_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    info: SceneInfo
    problems: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Problem]
    def __init__(self, info: _Optional[_Union[SceneInfo, _Mapping]] = ..., problems: _Optional[_Iterable[_Union[_problem_pb2.Problem, _Mapping]]] = ...) -> None: ...

class DeleteSceneRequest(_message.Message):
    __slots__ = ["id", "identity"]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    identity: str
    def __init__(self, id: _Optional[str] = ..., identity: _Optional[str] = ...) -> None: ...

class DeleteSceneResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ErrorDetails(_message.Message):
    __slots__ = ["code", "details", "message"]
    class Detail(_message.Message):
        __slots__ = ["type_url", "value"]
        TYPE_URL_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        type_url: str
        value: ErrorInfo
        def __init__(self, type_url: _Optional[str] = ..., value: _Optional[_Union[ErrorInfo, _Mapping]] = ...) -> None: ...
    CODE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    details: _containers.RepeatedCompositeFieldContainer[ErrorDetails.Detail]
    message: str
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., details: _Optional[_Iterable[_Union[ErrorDetails.Detail, _Mapping]]] = ...) -> None: ...

class ErrorInfo(_message.Message):
    __slots__ = ["domain", "metadata", "reason"]
    class MetadataEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    domain: str
    metadata: _containers.ScalarMap[str, str]
    reason: str
    def __init__(self, reason: _Optional[str] = ..., domain: _Optional[str] = ..., metadata: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Facing(_message.Message):
    __slots__ = ["axis", "bone", "path"]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    BONE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    axis: str
    bone: str
    path: str
    def __init__(self, path: _Optional[str] = ..., bone: _Optional[str] = ..., axis: _Optional[str] = ...) -> None: ...

class Fix(_message.Message):
    __slots__ = ["action", "code", "description", "joint", "path", "set", "solver"]
    class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ACTION_UNSPECIFIED: Fix.Action
    CODE_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    JOINT_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    REMOVE_JOINT: Fix.Action
    SET_FIELD_NUMBER: _ClassVar[int]
    SOLVER_FIELD_NUMBER: _ClassVar[int]
    SORT_JOINTS: Fix.Action
    action: Fix.Action
    code: str
    description: str
    joint: int
    path: str
    set: int
    solver: int
    def __init__(self, code: _Optional[str] = ..., path: _Optional[str] = ..., description: _Optional[str] = ..., action: _Optional[_Union[Fix.Action, str]] = ..., set: _Optional[int] = ..., solver: _Optional[int] = ..., joint: _Optional[int] = ...) -> None: ...

class GetSceneRequest(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetSceneResponse(_message.Message):
    __slots__ = ["info", "scene"]
    INFO_FIELD_NUMBER: _ClassVar[int]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    info: SceneInfo
    scene: _scene_pb2.Scene
    def __init__(self, info: _Optional[_Union[SceneInfo, _Mapping]] = ..., scene: _Optional[_Union[_scene_pb2.Scene, _Mapping]] = ...) -> None: ...

class GetServerInfoRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class GetServerInfoResponse(_message.Message):
    __slots__ = ["limits", "processor_types", "simd_target", "solver_types", "threads", "version"]
    class LimitsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    PROCESSOR_TYPES_FIELD_NUMBER: _ClassVar[int]
    SIMD_TARGET_FIELD_NUMBER: _ClassVar[int]
    SOLVER_TYPES_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    limits: _containers.ScalarMap[str, int]
    processor_types: _containers.RepeatedScalarFieldContainer[str]
    simd_target: str
    solver_types: _containers.RepeatedScalarFieldContainer[str]
    threads: int
    version: str
    def __init__(self, version: _Optional[str] = ..., simd_target: _Optional[str] = ..., threads: _Optional[int] = ..., limits: _Optional[_Mapping[str, int]] = ..., processor_types: _Optional[_Iterable[str]] = ..., solver_types: _Optional[_Iterable[str]] = ...) -> None: ...

class InspectSceneRequest(_message.Message):
    __slots__ = ["id", "output", "sessions"]
    ID_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    id: str
    output: _scene_pb2.Output
    sessions: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, id: _Optional[str] = ..., output: _Optional[_Union[_scene_pb2.Output, _Mapping]] = ..., sessions: _Optional[_Iterable[int]] = ...) -> None: ...

class InspectSceneResponse(_message.Message):
    __slots__ = ["frame"]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    frame: _frame_pb2.Frame
    def __init__(self, frame: _Optional[_Union[_frame_pb2.Frame, _Mapping]] = ...) -> None: ...

class ListScenesRequest(_message.Message):
    __slots__ = ["order", "page_size", "page_token"]
    class Order(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    CPU: ListScenesRequest.Order
    ID: ListScenesRequest.Order
    MEMORY: ListScenesRequest.Order
    ORDER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    order: ListScenesRequest.Order
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., order: _Optional[_Union[ListScenesRequest.Order, str]] = ...) -> None: ...

class ListScenesResponse(_message.Message):
    __slots__ = ["next_page_token", "scenes"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SCENES_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    scenes: _containers.RepeatedCompositeFieldContainer[SceneInfo]
    def __init__(self, scenes: _Optional[_Iterable[_Union[SceneInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class SceneInfo(_message.Message):
    __slots__ = ["cpu_share", "id", "identity", "last_number", "memory_bytes", "rigs", "session_count"]
    CPU_SHARE_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LAST_NUMBER_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    RIGS_FIELD_NUMBER: _ClassVar[int]
    SESSION_COUNT_FIELD_NUMBER: _ClassVar[int]
    cpu_share: float
    id: str
    identity: str
    last_number: int
    memory_bytes: int
    rigs: _containers.RepeatedScalarFieldContainer[str]
    session_count: int
    def __init__(self, id: _Optional[str] = ..., last_number: _Optional[int] = ..., session_count: _Optional[int] = ..., rigs: _Optional[_Iterable[str]] = ..., identity: _Optional[str] = ..., cpu_share: _Optional[float] = ..., memory_bytes: _Optional[int] = ...) -> None: ...

class SolveRequest(_message.Message):
    __slots__ = ["scenario"]
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    scenario: _scenario_pb2.Scenario
    def __init__(self, scenario: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ...) -> None: ...

class SolveResponse(_message.Message):
    __slots__ = ["frames"]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[_frame_pb2.Frame]
    def __init__(self, frames: _Optional[_Iterable[_Union[_frame_pb2.Frame, _Mapping]]] = ...) -> None: ...

class WatchRequest(_message.Message):
    __slots__ = ["id", "inputs", "max_rate_hz", "max_sessions", "output", "sessions"]
    ID_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    MAX_RATE_HZ_FIELD_NUMBER: _ClassVar[int]
    MAX_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    id: str
    inputs: bool
    max_rate_hz: float
    max_sessions: int
    output: _scene_pb2.Output
    sessions: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, id: _Optional[str] = ..., output: _Optional[_Union[_scene_pb2.Output, _Mapping]] = ..., sessions: _Optional[_Iterable[int]] = ..., max_sessions: _Optional[int] = ..., max_rate_hz: _Optional[float] = ..., inputs: bool = ...) -> None: ...

class WatchResponse(_message.Message):
    __slots__ = ["frame", "info", "inputs", "scene"]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    frame: _frame_pb2.Frame
    info: SceneInfo
    inputs: _tick_pb2.Tick
    scene: _scene_pb2.Scene
    def __init__(self, info: _Optional[_Union[SceneInfo, _Mapping]] = ..., scene: _Optional[_Union[_scene_pb2.Scene, _Mapping]] = ..., frame: _Optional[_Union[_frame_pb2.Frame, _Mapping]] = ..., inputs: _Optional[_Union[_tick_pb2.Tick, _Mapping]] = ...) -> None: ...
