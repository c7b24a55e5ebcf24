import pytest
from fixtures import never_hang, start_proxy, start_relay, start_server  # noqa: F401
from support import Server


@pytest.fixture(scope="session")
def server():
    """For tests that leave it running."""
    with Server() as running:
        yield running
