from sinew.v1 import animation_pb2 as _animation_pb2
from sinew.v1 import geometry_pb2 as _geometry_pb2
from sinew.v1 import ground_pb2 as _ground_pb2
from sinew.v1 import hitboxes_pb2 as _hitboxes_pb2
from sinew.v1 import rig_pb2 as _rig_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Output(_message.Message):
    __slots__ = ["bones", "changed_only", "checksum", "curves", "diagnostics", "events", "form", "hitboxes", "level", "playing", "rotation_format", "shapes", "skinning_matrices", "state", "world", "world_offsets"]
    class Bones(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    class Form(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    ALL: Output.Bones
    BLOCKS: Output.Form
    BONES_FIELD_NUMBER: _ClassVar[int]
    CHANGED_ONLY_FIELD_NUMBER: _ClassVar[int]
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    CORRECTED: Output.Bones
    CURVES_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    HITBOXES_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    MOVING: Output.Bones
    NONE: Output.Bones
    PLAYING_FIELD_NUMBER: _ClassVar[int]
    READABLE: Output.Form
    ROTATION_FORMAT_FIELD_NUMBER: _ClassVar[int]
    SHAPES_FIELD_NUMBER: _ClassVar[int]
    SKINNING_MATRICES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    WORLD_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    bones: Output.Bones
    changed_only: bool
    checksum: bool
    curves: bool
    diagnostics: bool
    events: bool
    form: Output.Form
    hitboxes: bool
    level: bool
    playing: bool
    rotation_format: _geometry_pb2.RotationFormat
    shapes: bool
    skinning_matrices: bool
    state: bool
    world: _containers.RepeatedScalarFieldContainer[str]
    world_offsets: bool
    def __init__(self, bones: _Optional[_Union[Output.Bones, str]] = ..., world: _Optional[_Iterable[str]] = ..., diagnostics: bool = ..., form: _Optional[_Union[Output.Form, str]] = ..., shapes: bool = ..., playing: bool = ..., skinning_matrices: bool = ..., level: bool = ..., rotation_format: _Optional[_Union[_geometry_pb2.RotationFormat, str]] = ..., changed_only: bool = ..., checksum: bool = ..., state: bool = ..., hitboxes: bool = ..., world_offsets: bool = ..., events: bool = ..., curves: bool = ...) -> None: ...

class Scene(_message.Message):
    __slots__ = ["ground", "history", "id", "lease_seconds", "level_of_detail", "metres_per_unit", "output", "rigs", "up"]
    class RigsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _rig_pb2.Rig
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_rig_pb2.Rig, _Mapping]] = ...) -> None: ...
    GROUND_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LEVEL_OF_DETAIL_FIELD_NUMBER: _ClassVar[int]
    METRES_PER_UNIT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    RIGS_FIELD_NUMBER: _ClassVar[int]
    UP_FIELD_NUMBER: _ClassVar[int]
    ground: _ground_pb2.Ground
    history: _hitboxes_pb2.History
    id: str
    lease_seconds: float
    level_of_detail: _animation_pb2.LevelOfDetail
    metres_per_unit: float
    output: Output
    rigs: _containers.MessageMap[str, _rig_pb2.Rig]
    up: _geometry_pb2.Vec3
    def __init__(self, id: _Optional[str] = ..., rigs: _Optional[_Mapping[str, _rig_pb2.Rig]] = ..., output: _Optional[_Union[Output, _Mapping]] = ..., ground: _Optional[_Union[_ground_pb2.Ground, _Mapping]] = ..., up: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., metres_per_unit: _Optional[float] = ..., level_of_detail: _Optional[_Union[_animation_pb2.LevelOfDetail, _Mapping]] = ..., history: _Optional[_Union[_hitboxes_pb2.History, _Mapping]] = ..., lease_seconds: _Optional[float] = ...) -> None: ...
