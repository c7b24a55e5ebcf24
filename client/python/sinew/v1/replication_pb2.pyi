from sinew.v1 import rig_pb2 as _rig_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReplicationSetup(_message.Message):
    __slots__ = ["skeletons", "stream", "version"]
    class Skeleton(_message.Message):
        __slots__ = ["bones", "rig", "steps"]
        BONES_FIELD_NUMBER: _ClassVar[int]
        RIG_FIELD_NUMBER: _ClassVar[int]
        STEPS_FIELD_NUMBER: _ClassVar[int]
        bones: _containers.RepeatedCompositeFieldContainer[_rig_pb2.Bone]
        rig: str
        steps: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, rig: _Optional[str] = ..., bones: _Optional[_Iterable[_Union[_rig_pb2.Bone, _Mapping]]] = ..., steps: _Optional[_Iterable[float]] = ...) -> None: ...
    SKELETONS_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    skeletons: _containers.RepeatedCompositeFieldContainer[ReplicationSetup.Skeleton]
    stream: int
    version: int
    def __init__(self, version: _Optional[int] = ..., stream: _Optional[int] = ..., skeletons: _Optional[_Iterable[_Union[ReplicationSetup.Skeleton, _Mapping]]] = ...) -> None: ...
