"""HAProxy, Redis and three servers on loopback, from the files in deploy/."""

import os
import random
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

DEPLOY = Path(__file__).parents[2] / "deploy"
PATIENCE = 120  # Seconds. It only ends a run that is stuck.

_Found = TypeVar("_Found")
_SERVERS = 3
_HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class BrokenPromiseError(Exception):
    """What the run is there to find."""


def wait_until(find: Callable[[], _Found | None], what: str) -> _Found:
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        if time.monotonic() > deadline:
            raise BrokenPromiseError(f"waited {PATIENCE} s for {what}")
        time.sleep(0.02)
    return found


class Process:
    """A program that can be started again, with one log for all its runs."""

    def __init__(
        self, command: Sequence[object], log: Path, environment: dict[str, str] | None = None
    ) -> None:
        self.name = log.stem
        self.log = log
        self._command = [str(word) for word in command]
        self._environment = {"PATH": os.environ["PATH"]} | (environment or {})
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                self._command, stdout=log, stderr=log, env=self._environment
            )

    def send(self, signal: int) -> None:
        self._process.send_signal(signal)

    def wait(self) -> int:
        wait_until(lambda: self._process.poll() is not None, f"{self.name} to exit")
        return self._process.returncode

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def check_running(self) -> None:
        if (code := self._process.poll()) is not None:
            raise BrokenPromiseError(f"{self.name} exited by itself, with {code}")


class Server(Process):
    def __init__(self, command: Sequence[object], log: Path, port: int, metrics_port: int) -> None:
        self.address = f"127.0.0.1:{port}"
        self.metrics_port = metrics_port
        addresses = ["--listen", self.address, "--metrics", f"127.0.0.1:{metrics_port}"]
        super().__init__([*command, *addresses], log)

    def metric(self, name: str) -> float:
        self.check_running()
        return _scrape(self.metrics_port, name)


class Cluster(ExitStack):
    """Its waits are all short, so that a fault is soon over. `patience` is the proxy's."""

    def __init__(self, programs: Path, folder: Path, patience: float, drain_grace: float) -> None:
        super().__init__()
        folder.mkdir()
        self._folder = folder
        self._secrets = folder / "secrets"
        self._ports = _free_ports(3 + 2 * _SERVERS)
        self._store_port, self._metrics_port = self._ports.pop(), self._ports.pop()
        self.address = f"127.0.0.1:{self._ports.pop()}"
        with ExitStack() as self._started:
            subprocess.run([DEPLOY / "make-secrets", self._secrets], check=True)
            self._start_store()
            self.servers = [self._start_server(programs, n, drain_grace) for n in range(_SERVERS)]
            self._start_proxy(patience)
            self.wait_until_whole()
            self.enter_context(self._started.pop_all())

    def wait_until_whole(self) -> None:
        wait_until(
            lambda: all(server.metric("sinew_ready") for server in self.servers),
            "all servers to be ready",
        )
        self.wait_for_proxy(_SERVERS)

    def wait_for_proxy(self, servers: int) -> None:
        """Until it has so many servers to send new scenes to."""

        def has_enough() -> bool:
            for process in self._proxy, self._store, *self.servers:
                process.check_running()
            series = 'haproxy_backend_active_servers{proxy="place"}'
            return _scrape(self._metrics_port, series, "?scope=backend") >= servers

        wait_until(has_enough, f"the proxy to find {servers} servers")

    def restart_store(self) -> None:
        """By a crash."""
        self._store.kill()
        self._store.log.write_text("")
        self._store.start()
        self._wait_for_store()

    def _start_store(self) -> None:
        secrets = self._secrets / "store"
        command = [
            *("redis-server", DEPLOY / "redis/redis.conf", "--dir", self._folder),
            *("--bind", "127.0.0.1", "--tls-port", self._store_port),
            *("--tls-cert-file", secrets / "tls.crt", "--tls-key-file", secrets / "tls.key"),
            *("--aclfile", secrets / "users.acl"),
        ]
        self._store = Process(command, self._folder / "redis.log")
        self._started.callback(self._store.kill)
        self._wait_for_store()

    def _wait_for_store(self) -> None:
        def is_ready() -> bool:
            self._store.check_running()
            return "Ready to accept" in self._store.log.read_text()

        wait_until(is_ready, "Redis")

    def _start_server(self, programs: Path, index: int, drain_grace: float) -> Server:
        command = [
            *(programs / "sinewd", "--threads", 1, "--require-scene-header"),
            *("--drain-delay-seconds", 0.15, "--drain-grace-seconds", drain_grace),
            *("--max-load-percent", 100_000),  # A freeze would count.
            *("--store", f"rediss://127.0.0.1:{self._store_port}"),
            *("--store-tls-ca", self._secrets / "server/ca.crt"),
            *("--store-password-file", self._secrets / "server/store-password"),
        ]
        log = self._folder / f"sinewd-{index + 1}.log"
        server = Server(command, log, self._ports.pop(), self._ports.pop())
        self._started.callback(server.kill)
        return server

    def _start_proxy(self, patience: float) -> None:
        settings = {
            "SINEW_BIND": self.address,
            "SINEW_PROXY_METRICS": f"127.0.0.1:{self._metrics_port}",
            "SINEW_CHECK_INTERVAL": "50ms",
            "SINEW_CHECK_TIMEOUT": f"{1000 * patience / 4:.0f}ms",
        }
        for slot, server in enumerate(self.servers, 1):
            settings[f"SINEW_SERVER_{slot}"] = server.address
            settings[f"SINEW_READY_PORT_{slot}"] = str(server.metrics_port)
        command = ["haproxy", "-db", "-f", DEPLOY / "haproxy/haproxy.cfg"]
        self._proxy = Process(command, self._folder / "haproxy.log", settings)
        self._started.callback(self._proxy.kill)


def _scrape(port: int, series: str, query: str = "") -> float:
    """0 if nothing answers."""
    try:
        with _HTTP.open(f"http://127.0.0.1:{port}/metrics{query}", timeout=PATIENCE) as page:
            text: str = page.read().decode()
    except OSError:
        return 0
    return float(text.partition(f"\n{series} ")[2].partition("\n")[0])


def _free_ports(count: int) -> list[int]:
    """Below those that the kernel hands out, so that none is taken while its server is down."""
    ports: list[int] = []
    candidates = iter(random.sample(range(20_000, 32_000), 1000))
    while len(ports) < count:
        with suppress(OSError), socket.create_server(("127.0.0.1", next(candidates))) as listener:
            ports.append(listener.getsockname()[1])
    return ports
