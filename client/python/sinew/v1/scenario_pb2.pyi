from sinew.v1 import scene_pb2 as _scene_pb2
from sinew.v1 import tick_pb2 as _tick_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Import(_message.Message):
    __slots__ = ["clip_paths", "clips", "face_z", "in_place", "no_clips", "path", "rig", "scale"]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    CLIP_PATHS_FIELD_NUMBER: _ClassVar[int]
    FACE_Z_FIELD_NUMBER: _ClassVar[int]
    IN_PLACE_FIELD_NUMBER: _ClassVar[int]
    NO_CLIPS_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    RIG_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    clip_paths: _containers.RepeatedScalarFieldContainer[str]
    clips: _containers.RepeatedScalarFieldContainer[str]
    face_z: bool
    in_place: bool
    no_clips: bool
    path: str
    rig: str
    scale: float
    def __init__(self, rig: _Optional[str] = ..., path: _Optional[str] = ..., clips: _Optional[_Iterable[str]] = ..., scale: _Optional[float] = ..., clip_paths: _Optional[_Iterable[str]] = ..., in_place: bool = ..., no_clips: bool = ..., face_z: bool = ...) -> None: ...

class Scenario(_message.Message):
    __slots__ = ["imports", "scene", "ticks"]
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    imports: _containers.RepeatedCompositeFieldContainer[Import]
    scene: _scene_pb2.Scene
    ticks: _containers.RepeatedCompositeFieldContainer[_tick_pb2.Tick]
    def __init__(self, scene: _Optional[_Union[_scene_pb2.Scene, _Mapping]] = ..., ticks: _Optional[_Iterable[_Union[_tick_pb2.Tick, _Mapping]]] = ..., imports: _Optional[_Iterable[_Union[Import, _Mapping]]] = ...) -> None: ...
