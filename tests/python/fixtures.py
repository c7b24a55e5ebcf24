"""The fixtures that tests/faults has too."""

import contextlib
import signal

import pytest
from relay import Relay
from support import Proxy, Server


@pytest.fixture(autouse=True)
def never_hang():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it hangs"))
    signal.alarm(120)
    yield
    signal.alarm(0)


def _factory_of(kind):
    @pytest.fixture
    def factory():
        with contextlib.ExitStack() as stack:
            yield lambda *arguments: stack.enter_context(kind(*arguments))

    return factory


start_server = _factory_of(Server)
start_relay = _factory_of(Relay)
start_proxy = _factory_of(Proxy)
