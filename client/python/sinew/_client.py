"""One method for each RPC."""

from collections.abc import Generator, Iterable
from typing import Literal, Self

from google.protobuf.message import Message

from . import v1
from ._errors import invalid, quoted
from ._messages import Fields, message_of
from ._options import ClientOptions
from ._transport import Answer, Cancellation, Transport


class Client:
    """A connection to a server, from `connect`. Threads may share it. It retries nothing."""

    def __init__(self, transport: Transport, cancellation: Cancellation | None = None) -> None:
        self._transport = transport
        self._cancellation = cancellation

    @classmethod
    def connect(cls, address: str, options: ClientOptions | None = None) -> Self:
        """Returns once a Sinew server has answered at `address`: HOST:PORT or unix:PATH."""
        return cls(Transport(address, options or ClientOptions()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels its calls. Its scenes stay."""
        self._transport.close()

    def solve(self, scenario: v1.Scenario | Fields) -> v1.SolveResponse:
        """Runs a whole scenario, whose imports must have been resolved, in a scene of its own."""
        scenario = message_of(v1.Scenario, scenario, "scenario")
        return self._call("Solve", v1.SolveRequest(scenario=scenario), v1.SolveResponse)

    def step(self, tick: v1.Tick | Fields) -> v1.Frame:
        """One tick without a stream. It names its scene, or opens one."""
        tick = message_of(v1.Tick, tick, "tick")
        return self._call("Step", tick, v1.Frame, tick.scene or tick.open.id)

    def create_scene(self, scene: v1.Scene | Fields) -> v1.CreateSceneResponse:
        """Creates a scene, or refuses it with the problems of its rigs."""
        scene = message_of(v1.Scene, scene, "scene")
        request = v1.CreateSceneRequest(scene=scene)
        return self._call("CreateScene", request, v1.CreateSceneResponse, scene.id)

    def get_scene(self, id: str) -> v1.GetSceneResponse:
        """Describes a scene as it is now."""
        return self._call("GetScene", v1.GetSceneRequest(id=id), v1.GetSceneResponse, id)

    def inspect_scene(
        self, id: str, output: v1.Output | Fields | None = None, sessions: Iterable[int] = ()
    ) -> v1.Frame:
        """The results of the scene's last tick, for `sessions` or else for all."""
        output = None if output is None else message_of(v1.Output, output, "output")
        request = v1.InspectSceneRequest(id=id, output=output, sessions=sessions)
        return self._call("InspectScene", request, v1.InspectSceneResponse, id).frame

    def raycast(self, request: v1.RaycastRequest | Fields) -> v1.RaycastResponse:
        """Casts rays at a scene, now or in its history."""
        request = message_of(v1.RaycastRequest, request, "request")
        return self._call("Raycast", request, v1.RaycastResponse, request.id)

    def watch(self, request: v1.WatchRequest | Fields) -> Generator[v1.WatchResponse, None, None]:
        """Follows a scene that someone else ticks, until the generator is closed."""
        request = message_of(v1.WatchRequest, request, "request")
        answers = self._transport.watch(request)
        try:
            while (answer := answers.read()) is not None:
                yield answer
        finally:
            answers.cancel()

    def snapshot(self, id: str) -> v1.SnapshotResponse:
        """The whole scene as of its last tick."""
        return self._call("Snapshot", v1.SnapshotRequest(id=id), v1.SnapshotResponse, id)

    def restore(self, id: str, snapshot: bytes) -> int:
        """Creates the scene, or replaces it and ends its stream. Returns its last tick's number."""
        request = v1.RestoreRequest(id=id, snapshot=snapshot)
        return self._call("Restore", request, v1.RestoreResponse, id).last_number

    def list_scenes(self) -> list[v1.SceneInfo]:
        """Every scene, by rising id."""
        scenes: list[v1.SceneInfo] = []
        request = v1.ListScenesRequest()
        while True:
            page = self._call("ListScenes", request, v1.ListScenesResponse)
            scenes.extend(page.scenes)
            if not page.next_page_token:
                return scenes
            request.page_token = page.next_page_token

    def costliest_scenes(
        self, by: Literal["cpu", "memory"] = "cpu", count: int = 10
    ) -> list[v1.SceneInfo]:
        """Up to `count` scenes, and at most 1,000, by falling `cpu_share` or `memory_bytes`."""
        orders = {"cpu": v1.ListScenesRequest.CPU, "memory": v1.ListScenesRequest.MEMORY}
        if by not in orders:
            raise invalid(f'out-of-range: by: it is {quoted(by)}; give "cpu" or "memory"')
        if count < 1:
            raise invalid(f"out-of-range: count: it is {count}; give 1 or more")
        request = v1.ListScenesRequest(order=orders[by], page_size=min(count, 1000))
        return list(self._call("ListScenes", request, v1.ListScenesResponse).scenes)

    def delete_scene(self, id: str, identity: str = "") -> None:
        """Frees a scene, and ends its stream. With an identity, only that scene of the id."""
        request = v1.DeleteSceneRequest(id=id, identity=identity)
        self._call("DeleteScene", request, v1.DeleteSceneResponse, id)

    def check_rig(self, rig: v1.Rig | Fields) -> v1.CheckRigResponse:
        """Finds every problem of a rig."""
        rig = message_of(v1.Rig, rig, "rig")
        return self._call("CheckRig", v1.CheckRigRequest(rig=rig), v1.CheckRigResponse)

    def get_server_info(self) -> v1.GetServerInfoResponse:
        """The version, instruction set, limits and known types."""
        return self._call("GetServerInfo", v1.GetServerInfoRequest(), v1.GetServerInfoResponse)

    def _call(self, method: str, request: Message, answer: type[Answer], scene: str = "") -> Answer:
        return self._transport.call(method, request, answer, scene, cancellation=self._cancellation)
