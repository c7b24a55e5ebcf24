"""Addresses and certificates: reading them, and saying what is wrong with them."""

import ipaddress
import re
import ssl
from typing import NamedTuple
from urllib.parse import quote

import grpc

from ._errors import Error, Status, invalid, quoted
from ._files import FilePath, read_small_file
from ._options import ClientOptions, TlsOptions


class Destination(NamedTuple):
    uri: str
    local: bool


def find_destination(address: str, options: ClientOptions) -> Destination:
    """It needs no connection and no file."""
    if address.startswith("unix:") and address != "unix:":
        return Destination("unix:" + quote(address.removeprefix("unix:")), local=True)
    parts = re.fullmatch(r"([^\s/]+):([0-9]{1,5})", address)
    if not parts or not 0 < int(parts[2]) < 1 << 16:
        raise invalid(f"bad-address: {quoted(address)} is neither HOST:PORT nor unix:PATH")
    local = _is_loopback(parts[1])
    if options.token and not (local or options.tls or options.plaintext_token):
        raise invalid(
            f"plaintext-token: anyone on the way to {quoted(address)} could read the token; give "
            "`tls`, or allow it with `plaintext_token`"
        )
    return Destination("dns:///" + address, local)


def load_credentials(tls: TlsOptions) -> grpc.ChannelCredentials:
    ca = _read_pem(tls.ca, "tls.ca", "CERTIFICATE")
    certificate = _read_pem(tls.certificate, "tls.certificate", "CERTIFICATE")
    key = _read_pem(tls.key, "tls.key", "PRIVATE KEY")
    # gRPC would only log what is wrong with them.
    trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if tls.ca is not None:
            trial.load_verify_locations(tls.ca)
        if tls.certificate is not None:
            trial.load_cert_chain(tls.certificate, tls.key, password=bytes)
    except OSError as failure:
        raise invalid(
            "bad-certificate: the TLS files do not load; check that they are whole, and that the "
            f"key is the certificate's and has no passphrase ({failure})"
        ) from None
    return grpc.ssl_channel_credentials(ca, key, certificate)


def why_not_connected(failure: Error, address: str, options: ClientOptions) -> Error:
    """gRPC gives every failure to connect as UNAVAILABLE, and only its text tells them apart."""
    server = quoted(address)
    text = failure.message.lower().replace("_", " ")  # BoringSSL writes WRONG_VERSION_NUMBER.

    def explained(status: grpc.StatusCode, words: str) -> Error:
        return Error(status, f"{words} ({failure})")

    def untrusted(words: str) -> Error:
        return explained(Status.UNAUTHENTICATED, f"untrusted-server: {words}")

    if failure.status == Status.RESOURCE_EXHAUSTED:
        return failure
    if failure.status in (Status.UNAUTHENTICATED, Status.PERMISSION_DENIED):
        wish = "does not accept this token" if options.token else "wants a token"
        return explained(
            failure.status, f"unauthenticated: {server} {wish}; give one that it lists as `token`"
        )
    if re.search("is not in peer certificate|hostname verification", text):
        return untrusted(
            f"the certificate of {server} is for another name; use that name, or give it as "
            "`tls.server_name`"
        )
    if "wrong version number" in text:
        return untrusted(f"{server} has no TLS; turn it on there, or off here")
    if "certificate verify failed" in text:
        return untrusted(
            f"the certificate of {server} has expired or is from another authority; give its "
            "authority as `tls.ca`"
        )
    if re.search("socket closed|connection reset|broken pipe|handshake|unwrap|secure read", text):
        return explained(
            Status.UNAVAILABLE,
            f"hung-up: {server} took the connection and closed it; {_guess(options.tls)}",
        )
    return explained(
        Status.UNAVAILABLE, f"unreachable: no Sinew server answers at {server}; is sinewd running?"
    )


def _guess(tls: TlsOptions | None) -> str:
    if tls is None:
        return "it may want TLS"
    if tls.certificate is None:
        return "it may want a client certificate, or have no TLS"
    return "it may not trust the client's certificate, or have no TLS"


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() in ("localhost", "[::1]") or ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return False


def _read_pem(path: FilePath | None, name: str, label: str) -> bytes | None:
    if path is None:
        return None
    # The error leaves the path out, since it may be the key itself.
    pem = read_small_file(path, f"bad-certificate: {name}")
    if f"{label}-----".encode() not in pem:
        raise invalid(f"bad-certificate: {name}: {quoted(path)} has no {label}; give a PEM file")
    return pem
