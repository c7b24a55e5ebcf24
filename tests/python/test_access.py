"""TLS and tokens."""

import subprocess
from dataclasses import replace

import pytest
from support import Server, match_frames, match_scene, match_ticks, refused

from sinew import Client, ClientOptions, Error, RemoteScene, RemoteSceneOptions, TlsOptions

TOKEN = "a-token-for-these-tests"
READER = "a-token-that-only-reads"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    for name in "server", "client", "stranger":
        command = (
            f"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj "
            f"/CN={name} -addext subjectAltName=IP:127.0.0.1,DNS:{name} -keyout {name}.key "
            f"-out {name}.crt"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (folder / "tokens").write_text(f"{TOKEN} studio read-write\n{READER} studio read-only\n")
    return folder


def flags_of(files):
    return (
        *("--tls-cert", files / "server.crt", "--tls-key", files / "server.key"),
        *("--tls-client-ca", files / "client.crt", "--tokens", files / "tokens"),
    )


@pytest.fixture(scope="module")
def guarded(files):
    with Server(*flags_of(files)) as running:
        yield running


@pytest.fixture
def options(files):
    tls = TlsOptions(
        ca=files / "server.crt", certificate=files / "client.crt", key=files / "client.key"
    )
    return ClientOptions(tls=tls, token=TOKEN)


def test_a_scene_moves_with_its_certificate_and_its_token(start_server, files, guarded, options):
    first = start_server(*flags_of(files))
    addresses = [first.address, guarded.address]
    with RemoteScene.open(addresses, match_scene(), RemoteSceneOptions(client=options)) as scene:
        frames = [scene.step(tick) for tick in match_ticks(40)[:5]]
        first.kill()
        frames += [scene.step(tick) for tick in match_ticks(40)[5:]]
    assert frames == match_frames(40)


def test_a_token_that_is_refused_is_never_shown(guarded, options):
    for token, code in (
        ("", "unauthenticated"),
        (TOKEN[::-1], "unauthenticated"),
        (READER, "read-only"),
    ):
        settings = RemoteSceneOptions(client=replace(options, token=token))
        with refused(code) as caught:
            RemoteScene.open(guarded.address, match_scene(), settings)
        assert not token or token not in f"{caught.value!r} {settings!r}"
    with refused("bad-token") as caught:
        ClientOptions(token=f"{TOKEN} studio read-write")
    assert TOKEN not in repr(caught.value)


def test_secrets_of_the_wrong_kind_are_refused_and_never_shown(files):
    pem = (files / "client.key").read_text()
    for key in pem, pem.encode():
        with refused("bad-certificate", "tls.key: it is not a path") as caught:
            TlsOptions(certificate=files / "client.crt", key=key)
        assert pem.splitlines()[1] not in repr(caught.value)
    for token in None, TOKEN.encode():
        with refused("bad-token"):
            ClientOptions(token=token)


def test_a_token_goes_beyond_loopback_only_with_tls_or_leave():
    # The spare address is bad, so the options are checked and no connection is ever made.
    def open_with(**access):
        options = RemoteSceneOptions(client=ClientOptions(token=TOKEN, **access))
        RemoteScene.open(["sinew.invalid:1", "bad"], match_scene(), options)

    with refused("plaintext-token"):
        open_with()
    for access in {"plaintext_token": True}, {"tls": TlsOptions()}:
        with refused("bad-address", '"bad"'):
            open_with(**access)


def test_each_fault_of_tls_has_its_own_error(server, guarded, files, options):
    def connect(address=guarded.address, **tls):
        Client.connect(address, replace(options, tls=replace(options.tls, **tls))).close()

    connect(server_name="server")
    with refused("untrusted-server", "another name"):
        connect(server_name="another")
    with refused("untrusted-server", "another authority"):
        connect(ca=files / "stranger.crt")
    with pytest.raises(Error, match="no TLS"):
        connect(server.address)
    with refused("hung-up", "may want TLS"):
        Client.connect(guarded.address)
    with refused("hung-up", "may want a client certificate"):
        connect(certificate=None, key=None)
    with refused("bad-certificate", "the key is the certificate's"):
        connect(key=files / "stranger.key")
    with refused("bad-certificate", "tls.ca: .* has no CERTIFICATE"):
        connect(ca=files / "tokens")
    with refused("bad-certificate", "tls.key: cannot read"):
        connect(key=files / "absent")
    with refused("bad-certificate", "give both"):
        connect(key=None)


def test_the_environment_gives_what_it_gives_the_command_line(guarded, files, monkeypatch):
    (files / "token").write_text(f"{TOKEN}\r\n")
    monkeypatch.setenv("SINEW_TOKEN", "outranked")
    monkeypatch.setenv("SINEW_TOKEN_FILE", str(files / "token"))
    for variable, file in ("CA", "server.crt"), ("CERT", "client.crt"), ("KEY", "client.key"):
        monkeypatch.setenv(f"SINEW_TLS_{variable}", str(files / file))
    with Client.connect(guarded.address, ClientOptions.from_environment()) as client:
        assert client.get_server_info().threads == 1

    monkeypatch.setenv("SINEW_TOKEN_FILE", TOKEN)
    with refused("bad-token") as caught:
        ClientOptions.from_environment()
    assert TOKEN not in repr(caught.value)
