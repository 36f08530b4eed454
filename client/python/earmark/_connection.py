"""How either client reaches its server."""

import copy
import ipaddress
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Self

import grpc

from earmark._inputs import Contents, read

SERVICE = "earmark.v1.EarmarkService"

# If the first try got through, a second would fail with NOT_FOUND or ALREADY_EXISTS.
_NEVER_REPEATED = ("DeleteSpeaker", "CreateNoiseModel", "DeleteNoiseModel")

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{"service": SERVICE}],
            "retryPolicy": {
                "retryableStatusCodes": ["UNAVAILABLE"],
                "maxAttempts": 5,
                "initialBackoff": "0.2s",
                "backoffMultiplier": 2,
                "maxBackoff": "2s",
            },
        },
        {"name": [{"service": SERVICE, "method": method} for method in _NEVER_REPEATED]},
    ],
}

CHANNEL_OPTIONS = (
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    # By default, a request of more than 256 KiB is not kept for another try.
    ("grpc.per_rpc_retry_buffer_size", 256 << 20),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.max_receive_message_length", -1),
    # gRPC would send even loopback calls, voices and all, to the proxy that http_proxy names.
    ("grpc.enable_http_proxy", 0),
)


@dataclass(frozen=True)
class Tls:
    """PEM files, as paths or bytes.

    Attributes:
        ca: What the server's certificate must chain to. By default, the public authorities.
        certificate: The caller's own, for a server that knows callers by certificate.
        private_key: That certificate's key.
    """

    ca: Contents | None = None
    certificate: Contents | None = None
    private_key: Contents | None = field(default=None, repr=False)


class BaseClient(ABC):
    def __init__(
        self,
        server: str = "127.0.0.1:50051",
        *,
        api_key: str | None = None,
        tls: Tls | bool | None = None,
        timeout: float = 60,
    ) -> None:
        """Connects at the first call, and again after a failure.

        Args:
            server: HOST:PORT. Calls are spread over all of the host's addresses.
            api_key: For a server that has keys.
            tls: By default, TLS is used unless the server is on loopback.
            timeout: The seconds that a call may take, with all its tries.
        """
        self._timeout = timeout
        self._metadata = () if api_key is None else (("authorization", _bearer(api_key)),)
        self._open(server, _credentials(not _is_loopback(server) if tls is None else tls))

    def with_timeout(self, seconds: float) -> Self:
        """A client on the same connection, whose calls may take this long."""
        twin = copy.copy(self)
        twin._timeout = seconds
        return twin

    @abstractmethod
    def _open(self, server: str, credentials: grpc.ChannelCredentials | None) -> None: ...


def blocking_channel(server: str, credentials: grpc.ChannelCredentials | None) -> grpc.Channel:
    if credentials is None:
        return grpc.insecure_channel(server, CHANNEL_OPTIONS)
    return grpc.secure_channel(server, credentials, CHANNEL_OPTIONS)


def _bearer(api_key: str) -> str:
    key = api_key.strip()
    if not (key and key.isascii() and key.isprintable()):  # gRPC's own error would quote the key.
        raise ValueError("api_key must be one line of ASCII")
    return f"Bearer {key}"


def _is_loopback(server: str) -> bool:
    host = server.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _credentials(tls: Tls | bool) -> grpc.ChannelCredentials | None:
    if isinstance(tls, bool):
        return grpc.ssl_channel_credentials() if tls else None
    if (tls.certificate is None) != (tls.private_key is None):
        raise ValueError("a certificate and its private_key go together")
    files = (tls.ca, tls.private_key, tls.certificate)
    return grpc.ssl_channel_credentials(*(None if file is None else read(file) for file in files))
