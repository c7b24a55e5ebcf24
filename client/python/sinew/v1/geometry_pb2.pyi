from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
FLOAT32: RotationFormat
SMALLEST_THREE_32: RotationFormat
SMALLEST_THREE_48: RotationFormat

class Pose(_message.Message):
    __slots__ = ["bones", "named", "rotations", "scaled_bones", "scales", "translated_bones", "translations"]
    class NamedEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Transform
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Transform, _Mapping]] = ...) -> None: ...
    BONES_FIELD_NUMBER: _ClassVar[int]
    NAMED_FIELD_NUMBER: _ClassVar[int]
    ROTATIONS_FIELD_NUMBER: _ClassVar[int]
    SCALED_BONES_FIELD_NUMBER: _ClassVar[int]
    SCALES_FIELD_NUMBER: _ClassVar[int]
    TRANSLATED_BONES_FIELD_NUMBER: _ClassVar[int]
    TRANSLATIONS_FIELD_NUMBER: _ClassVar[int]
    bones: _containers.RepeatedScalarFieldContainer[int]
    named: _containers.MessageMap[str, Transform]
    rotations: _containers.RepeatedScalarFieldContainer[float]
    scaled_bones: _containers.RepeatedScalarFieldContainer[int]
    scales: _containers.RepeatedScalarFieldContainer[float]
    translated_bones: _containers.RepeatedScalarFieldContainer[int]
    translations: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, bones: _Optional[_Iterable[int]] = ..., rotations: _Optional[_Iterable[float]] = ..., translations: _Optional[_Iterable[float]] = ..., scales: _Optional[_Iterable[float]] = ..., named: _Optional[_Mapping[str, Transform]] = ..., translated_bones: _Optional[_Iterable[int]] = ..., scaled_bones: _Optional[_Iterable[int]] = ...) -> None: ...

class Quat(_message.Message):
    __slots__ = ["w", "x", "y", "z"]
    W_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    w: float
    x: float
    y: float
    z: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., z: _Optional[float] = ..., w: _Optional[float] = ...) -> None: ...

class Transform(_message.Message):
    __slots__ = ["rotation", "scale", "translation"]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    TRANSLATION_FIELD_NUMBER: _ClassVar[int]
    rotation: Quat
    scale: Vec3
    translation: Vec3
    def __init__(self, translation: _Optional[_Union[Vec3, _Mapping]] = ..., rotation: _Optional[_Union[Quat, _Mapping]] = ..., scale: _Optional[_Union[Vec3, _Mapping]] = ...) -> None: ...

class Vec3(_message.Message):
    __slots__ = ["x", "y", "z"]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    z: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., z: _Optional[float] = ...) -> None: ...

class RotationFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
