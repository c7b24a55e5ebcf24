"""Dicts in place of messages. Protobuf's own constructors take none as a map's values."""

import base64
import difflib
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence
from typing import Any, TypeVar

import numpy as np
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct

from ._errors import Error, invalid, quoted

Kind = TypeVar("Kind", bound=Message)
Fields = Mapping[str, Any]

_REAL = (FieldDescriptor.CPPTYPE_FLOAT, FieldDescriptor.CPPTYPE_DOUBLE)


def message_of(kind: type[Kind], value: Kind | Fields, path: str) -> Kind:
    """`value` itself, or else the message that it describes. `path` names it in an error.

    Any message within may be a dict too. Names and values may be as in Python, or as in JSON.
    """
    if isinstance(value, kind):
        return value
    message = kind()
    _fill(message, value, path)
    return message


def make(kind: type[Kind], fields: Fields) -> Kind:
    """As `kind(**fields)`, but for any dict that the clients take in place of that message."""
    return message_of(kind, fields, kind.__name__)


def unknown_field(path: str, kind: str, name: object, known: Iterable[str]) -> Error:
    near = difflib.get_close_matches(str(name), list(known), n=1)
    mend = f"did you mean {quoted(near[0])}?" if near else f"it has {', '.join(known)}"
    return invalid(f"unknown-field: {path}: {kind} has no such field; {mend}")


def wrong_type(path: str, value: object, wanted: str) -> Error:
    return invalid(f"wrong-type: {path}: it is a {type(value).__name__}; give {wanted}")


def _fill(message: Message, value: object, path: str) -> None:
    if isinstance(value, type(message)):
        message.MergeFrom(value)
    elif not isinstance(value, Mapping):
        raise wrong_type(path, value, f"a dict or a {message.DESCRIPTOR.name}")
    elif isinstance(message, Struct):
        message.update(value)
    else:
        _fill_fields(message, value, path)


def _fill_fields(message: Message, fields: Fields, path: str) -> None:
    kind: Any = message.DESCRIPTOR
    for name, given in fields.items():
        field = kind.fields_by_name.get(str(name)) or kind.fields_by_camelcase_name.get(str(name))
        place = f"{path}.{name}"
        if field is None:
            raise unknown_field(place, kind.name, name, kind.fields_by_name.keys())
        if given is None:
            continue
        if field.containing_oneof and (rival := message.WhichOneof(field.containing_oneof.name)):
            raise invalid(f"conflict: {place}: it has {quoted(rival)} already; keep one")
        try:
            _set(message, field, given, place)
        except (TypeError, ValueError, OverflowError) as failure:
            raise invalid(f"wrong-type: {place}: {failure}") from None


def _set(message: Message, field: Any, value: Any, path: str) -> None:
    held: Any = getattr(message, field.name)
    if isinstance(held, Message):
        held.SetInParent()
        _fill(held, value, path)
    elif isinstance(held, MutableMapping):
        _fill_map(held, field.message_type.fields_by_name["value"], value, path)
    elif isinstance(held, MutableSequence):
        _fill_list(held, field, value, path)
    else:
        setattr(message, field.name, _scalar(field, value))


def _fill_map(held: Any, field: Any, entries: object, path: str) -> None:
    if not isinstance(entries, Mapping):
        raise wrong_type(path, entries, "a dict")
    for key, value in entries.items():
        if field.message_type:
            _fill(held[key], value, f"{path}[{quoted(key)}]")
        else:
            held[key] = _scalar(field, value)


def _fill_list(held: Any, field: Any, items: object, path: str) -> None:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise wrong_type(path, items, "a list")
    if field.message_type:
        for i, item in enumerate(items):
            _fill(held.add(), item, f"{path}[{i}]")
    elif isinstance(items, np.ndarray):
        held.extend(items.ravel().tolist())
    else:
        held.extend([_scalar(field, item) for item in items])


def _scalar(field: Any, value: object) -> object:
    """JSON has texts for enums, bytes, large integers and NaN."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, str) or field.type in (field.TYPE_STRING, field.TYPE_BOOL):
        return value
    if field.type == field.TYPE_BYTES:
        return base64.b64decode(value + "=" * (-len(value) % 4), b"-_", validate=True)
    if field.enum_type:
        names = field.enum_type.values_by_name
        if value not in names:
            raise ValueError(f"{quoted(value)} is not one of {', '.join(names)}")
        return names[value].number
    return float(value) if field.cpp_type in _REAL else int(value)
