import functools
import os

import pytest
from fixtures import never_hang, start_proxy, start_relay, start_server  # noqa: F401
from match import Match, Player


@pytest.fixture(scope="session")
def player():
    running = Player(os.environ["SINEW_PLAYER"])
    yield running
    running.end()


@pytest.fixture
def open_match(player):
    return functools.partial(Match, player)


@pytest.fixture
def server(start_server):  # noqa: F811
    return start_server()


@pytest.fixture
def spare(start_server):  # noqa: F811
    return start_server()


@pytest.fixture
def relay(start_relay, server):  # noqa: F811
    return start_relay(server)


@pytest.fixture
def store(tmp_path):
    """The flags of servers that share one."""
    return "--store", tmp_path / "store"
