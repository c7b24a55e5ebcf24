from sinew.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Ground(_message.Message):
    __slots__ = ["height_fields", "meshes", "planes"]
    class HeightField(_message.Message):
        __slots__ = ["column_step", "columns", "entity", "heights", "name", "origin", "row_step"]
        COLUMNS_FIELD_NUMBER: _ClassVar[int]
        COLUMN_STEP_FIELD_NUMBER: _ClassVar[int]
        ENTITY_FIELD_NUMBER: _ClassVar[int]
        HEIGHTS_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        ORIGIN_FIELD_NUMBER: _ClassVar[int]
        ROW_STEP_FIELD_NUMBER: _ClassVar[int]
        column_step: _geometry_pb2.Vec3
        columns: int
        entity: str
        heights: _containers.RepeatedScalarFieldContainer[float]
        name: str
        origin: _geometry_pb2.Vec3
        row_step: _geometry_pb2.Vec3
        def __init__(self, heights: _Optional[_Iterable[float]] = ..., columns: _Optional[int] = ..., name: _Optional[str] = ..., entity: _Optional[str] = ..., origin: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., column_step: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., row_step: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    class Mesh(_message.Message):
        __slots__ = ["entity", "name", "origin", "triangles", "vertices"]
        ENTITY_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        ORIGIN_FIELD_NUMBER: _ClassVar[int]
        TRIANGLES_FIELD_NUMBER: _ClassVar[int]
        VERTICES_FIELD_NUMBER: _ClassVar[int]
        entity: str
        name: str
        origin: _geometry_pb2.Vec3
        triangles: _containers.RepeatedScalarFieldContainer[int]
        vertices: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, vertices: _Optional[_Iterable[float]] = ..., triangles: _Optional[_Iterable[int]] = ..., name: _Optional[str] = ..., entity: _Optional[str] = ..., origin: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    class Plane(_message.Message):
        __slots__ = ["entity", "name", "normal", "point"]
        ENTITY_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        NORMAL_FIELD_NUMBER: _ClassVar[int]
        POINT_FIELD_NUMBER: _ClassVar[int]
        entity: str
        name: str
        normal: _geometry_pb2.Vec3
        point: _geometry_pb2.Vec3
        def __init__(self, point: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., normal: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., name: _Optional[str] = ..., entity: _Optional[str] = ...) -> None: ...
    HEIGHT_FIELDS_FIELD_NUMBER: _ClassVar[int]
    MESHES_FIELD_NUMBER: _ClassVar[int]
    PLANES_FIELD_NUMBER: _ClassVar[int]
    height_fields: _containers.RepeatedCompositeFieldContainer[Ground.HeightField]
    meshes: _containers.RepeatedCompositeFieldContainer[Ground.Mesh]
    planes: _containers.RepeatedCompositeFieldContainer[Ground.Plane]
    def __init__(self, planes: _Optional[_Iterable[_Union[Ground.Plane, _Mapping]]] = ..., meshes: _Optional[_Iterable[_Union[Ground.Mesh, _Mapping]]] = ..., height_fields: _Optional[_Iterable[_Union[Ground.HeightField, _Mapping]]] = ...) -> None: ...

class GroundHit(_message.Message):
    __slots__ = ["miss", "normal", "point"]
    MISS_FIELD_NUMBER: _ClassVar[int]
    NORMAL_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    miss: bool
    normal: _geometry_pb2.Vec3
    point: _geometry_pb2.Vec3
    def __init__(self, point: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., normal: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., miss: bool = ...) -> None: ...
