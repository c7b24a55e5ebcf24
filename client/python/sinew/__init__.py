"""The client of Sinew, an inverse-kinematics service. `sinew.aio` has the same for asyncio."""

from . import aio, v1
from ._blocks import make_block
from ._client import Client
from ._errors import Error
from ._options import ClientOptions, RemoteSceneOptions, SceneMove, TlsOptions
from ._results import PlayingArrays, ResultArrays, read_block
from ._scene import RemoteScene

__all__ = [
    "Client",
    "ClientOptions",
    "Error",
    "PlayingArrays",
    "RemoteScene",
    "RemoteSceneOptions",
    "ResultArrays",
    "SceneMove",
    "TlsOptions",
    "aio",
    "make_block",
    "read_block",
    "v1",
]
