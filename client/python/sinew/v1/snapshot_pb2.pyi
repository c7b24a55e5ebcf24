from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class RestoreRequest(_message.Message):
    __slots__ = ["id", "snapshot"]
    ID_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    id: str
    snapshot: bytes
    def __init__(self, id: _Optional[str] = ..., snapshot: _Optional[bytes] = ...) -> None: ...

class RestoreResponse(_message.Message):
    __slots__ = ["last_number"]
    LAST_NUMBER_FIELD_NUMBER: _ClassVar[int]
    last_number: int
    def __init__(self, last_number: _Optional[int] = ...) -> None: ...

class SnapshotRequest(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class SnapshotResponse(_message.Message):
    __slots__ = ["last_number", "snapshot"]
    LAST_NUMBER_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    last_number: int
    snapshot: bytes
    def __init__(self, snapshot: _Optional[bytes] = ..., last_number: _Optional[int] = ...) -> None: ...
