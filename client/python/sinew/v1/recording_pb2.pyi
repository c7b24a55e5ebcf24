from sinew.v1 import frame_pb2 as _frame_pb2
from sinew.v1 import tick_pb2 as _tick_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Record(_message.Message):
    __slots__ = ["frame", "tick", "version"]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    frame: _frame_pb2.Frame
    tick: _tick_pb2.Tick
    version: str
    def __init__(self, tick: _Optional[_Union[_tick_pb2.Tick, _Mapping]] = ..., frame: _Optional[_Union[_frame_pb2.Frame, _Mapping]] = ..., version: _Optional[str] = ...) -> None: ...
