"""The Python client of Sinew, an inverse-kinematics service.

A Client is one connection, with a method for each RPC, and retries nothing. A RemoteScene ticks one
scene and survives the loss of its server. Its FailoverStream keeps the last snapshot and the ticks
since in a TickLog, and sends them on a WriterStream. When that stream ends, a ServerSearch tries
each address with exponential backoff. It offers the snapshot with a Claim, by which the server
either takes over the scene's own copy or restores it, and then the logged ticks are replayed. The
engine is deterministic, so the frames are the same.

`make_block` and `read_block` turn numpy arrays into columns and back. A Crowd spreads any number of
agents over RemoteScenes. `sinew.aio` is for asyncio.
"""

from . import aio, v1
from ._blocks import make_block
from ._client import Client
from ._crowd import Crowd, CrowdFrame
from ._errors import Error
from ._messages import make
from ._options import ClientOptions, RemoteSceneOptions, SceneMove, TlsOptions
from ._remote_scene import RemoteScene
from ._results import read_block
from .v1._arrays import EventArrays, PlayingArrays, ResultArrays

__all__ = [
    "Client",
    "ClientOptions",
    "Crowd",
    "CrowdFrame",
    "Error",
    "EventArrays",
    "PlayingArrays",
    "RemoteScene",
    "RemoteSceneOptions",
    "ResultArrays",
    "SceneMove",
    "TlsOptions",
    "aio",
    "make",
    "make_block",
    "read_block",
    "v1",
]
