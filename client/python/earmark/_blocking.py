from collections.abc import Callable, Iterable, Iterator
from typing import Concatenate, ParamSpec, Self, TypeVar, Unpack

import grpc

from earmark import _calls
from earmark._connection import SERVICE, BaseClient, blocking_channel
from earmark._errors import as_earmark_error
from earmark._inputs import Sound
from earmark._results import Interim, Verdict
from earmark._stream import Stream
from earmark.v1.earmark_pb2 import Speaker
from earmark.v1.voiceprint_pb2 import Voiceprint

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _method(
    prepare: Callable[Arguments, _calls.Call[Result]],
) -> Callable[Concatenate["Client", Arguments], Result]:
    def method(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self._send(prepare(*args, **kwargs))

    return _calls.documented_as(prepare, method)


class Client(BaseClient):
    """Calls block until they are answered, and raise `Error` if they fail. Thread-safe."""

    enroll = _method(_calls.enroll)
    verify = _method(_calls.verify)
    compare = _method(_calls.compare)
    extract = _method(_calls.extract)
    batch_score = _method(_calls.batch_score)
    identify = _method(_calls.identify)
    get_speaker = _method(_calls.get_speaker)
    import_speakers = _method(_calls.import_speakers)
    delete_speaker = _method(_calls.delete_speaker)
    unlock_speaker = _method(_calls.unlock_speaker)
    list_noise_models = _method(_calls.list_noise_models)
    create_noise_model = _method(_calls.create_noise_model)
    delete_noise_model = _method(_calls.delete_noise_model)
    get_server_info = _method(_calls.get_server_info)

    def stream_verify(
        self,
        claim: str | Voiceprint,
        chunks: Iterable[Sound],
        *,
        wait_for_end: bool = False,
        on_interim: Callable[[Interim], object] | None = None,
        **options: Unpack[_calls.Options],
    ) -> Verdict:
        """`verify` for audio that is still being spoken. It returns once the evidence suffices.

        The first chunk states the format of all. Another thread reads them.
        """
        stream = Stream(claim, wait_for_end, options)
        stream.start(self._channel, chunks, self._timeout, self._metadata)
        try:
            while isinstance(result := stream.next_result(), Interim):
                if on_interim is not None:
                    on_interim(result)
            return result
        finally:
            stream.cancel()

    def list_speakers(self, *, page_size: int | None = None) -> Iterator[Speaker]:
        """Every speaker, oldest first, without the voiceprint."""
        return self._speakers(_calls.list_page, page_size)

    def export_speakers(self, *, page_size: int | None = None) -> Iterator[Speaker]:
        """Every speaker, oldest first, with the voiceprint."""
        return self._speakers(_calls.export_page, page_size)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, server: str, credentials: grpc.ChannelCredentials | None) -> None:
        self._channel = blocking_channel(server, credentials)

    def _send(self, call: _calls.Call[Result]) -> Result:
        method: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        method = self._channel.unary_unary(f"/{SERVICE}/{call.method}")
        request = call.request.SerializeToString()
        with as_earmark_error():
            return call.parse(method(request, timeout=self._timeout, metadata=self._metadata))

    def _speakers(self, pager: _calls.Pager, page_size: int | None) -> Iterator[Speaker]:
        token: str | None = ""
        while token is not None:
            page = self._send(pager(token, page_size))
            yield from page.speakers
            token = page.next_page_token or None
