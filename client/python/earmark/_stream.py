"""One StreamVerify call, for both clients."""

import os
import threading
from collections.abc import Iterable, Iterator

import grpc

from earmark._calls import Options, to_claim, to_options
from earmark._connection import SERVICE
from earmark._errors import Error, as_earmark_error
from earmark._inputs import Sound, to_audio
from earmark._results import Interim, Verdict
from earmark.v1.earmark_pb2 import StreamVerifyRequest, StreamVerifyResponse
from earmark.v1.trial_pb2 import RawFormat
from earmark.v1.voiceprint_pb2 import Voiceprint

_LONGEST_AUDIO_SECONDS = 600


class Stream:
    def __init__(
        self,
        claim: str | Voiceprint,
        wait_for_end: bool,
        options: Options,
    ) -> None:
        self._config = StreamVerifyRequest.Config(
            **to_claim(claim), wait_for_end=wait_for_end, options=to_options(options)
        )
        self._begun = False
        self._started = threading.Event()
        self._source_failure: Exception | None = None
        """What the source of the chunks raised. gRPC would only log it, and say "cancelled"."""

    def start(
        self,
        channel: grpc.Channel,
        chunks: Iterable[Sound],
        timeout: float,
        metadata: tuple[tuple[str, str], ...],
    ) -> None:
        """Returns at once. Another thread reads the chunks."""
        method: grpc.StreamStreamMultiCallable[bytes, bytes]
        method = channel.stream_stream(f"/{SERVICE}/StreamVerify")
        self._call = method(
            self._requests(chunks), timeout=timeout + _LONGEST_AUDIO_SECONDS, metadata=metadata
        )
        self._started.set()

    def next_result(self) -> Interim | Verdict:
        try:
            with as_earmark_error():
                response = StreamVerifyResponse.FromString(next(self._call, b""))
        except Error as error:
            raise self._source_failure or error from None
        if response.HasField("verdict"):
            return Verdict.of(response.verdict)
        if response.HasField("interim"):
            return Interim.of(response)
        raise Error(grpc.StatusCode.INTERNAL, "the stream ended without a verdict", "", "")

    def cancel(self) -> None:
        self._started.wait()
        self._call.cancel()

    def _requests(self, chunks: Iterable[Sound]) -> Iterator[bytes]:
        try:
            for chunk in chunks:
                yield from self._requests_for(chunk)
        except Exception as failure:
            self._source_failure = failure
            self.cancel()  # Ending the stream would have a part judged as the whole.

    def _requests_for(self, chunk: Sound) -> list[bytes]:
        """The first chunk's format is that of all."""
        audio = to_audio(chunk)
        requests = [StreamVerifyRequest(audio=audio.content)]
        if not self._begun:
            self._begun = True
            if audio.HasField("raw_format"):
                self._config.raw_format.CopyFrom(audio.raw_format)
            if audio.HasField("channel"):
                self._config.channel = audio.channel
            requests.insert(0, StreamVerifyRequest(config=self._config))
        elif isinstance(chunk, str | os.PathLike) or audio.content[8:16] == b"WAVEfmt ":
            raise ValueError("a chunk must continue the first, and cannot be a file of its own")
        elif audio.raw_format not in (RawFormat(), self._config.raw_format):
            raise ValueError("a chunk has another encoding, rate or channels than the first")
        return [request.SerializeToString() for request in requests]
