from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

# What to do about a failure to connect, by a sign in gRPC's message.
_HINTS = (
    ("certificate_verify_failed", "Name who signed the server's certificate: tls=Tls(ca=...)."),
    ("wrong_version_number", "The server has no TLS: pass tls=False."),
    ("", "Check that earmark-server runs at that address; if it has TLS, pass tls=."),
)


class Error(Exception):
    """A call that failed.

    Attributes:
        code: gRPC's canonical code.
        message: The cause, for people.
        reason: The server's stable name for the cause, such as SPEAKER_NOT_FOUND. It is empty if
            the call failed on its way there.
        request_id: Finds the call in the server's log.
    """

    def __init__(self, code: grpc.StatusCode, message: str, reason: str, request_id: str) -> None:
        super().__init__(code, message, reason, request_id)
        self.code = code
        self.message = message
        self.reason = reason
        self.request_id = request_id

    def __str__(self) -> str:
        return f"{self.message} ({self.reason or self.code.name})"


@contextmanager
def as_earmark_error() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as failure:
        pairs: Any = failure.trailing_metadata()  # Its stub does not say that they are pairs.
        trailers = dict(pairs or ())
        info = error_details_pb2.ErrorInfo()
        status = status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b""))
        for detail in status.details:
            detail.Unpack(info)
        request_id = trailers.get("x-request-id", "")
        message = failure.details() or ""
        if failure.code() is grpc.StatusCode.UNAVAILABLE and not info.reason:
            message += ". " + next(hint for sign, hint in _HINTS if sign in message.lower())
        raise Error(failure.code(), message, info.reason, request_id) from None
