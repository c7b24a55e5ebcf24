import contextlib
import signal

import pytest
from support import Proxy, Relay, Server


@pytest.fixture(autouse=True)
def _never_hang():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it hangs"))
    signal.alarm(120)
    yield
    signal.alarm(0)


@pytest.fixture(scope="session")
def server():
    """For tests that leave it running."""
    with Server() as running:
        yield running


def _factory_of(kind):
    @pytest.fixture
    def factory():
        with contextlib.ExitStack() as stack:
            yield lambda *arguments: stack.enter_context(kind(*arguments))

    return factory


start_server = _factory_of(Server)
start_relay = _factory_of(Relay)
start_proxy = _factory_of(Proxy)
