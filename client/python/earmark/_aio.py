import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

import grpc

from earmark import _calls
from earmark._connection import CHANNEL_OPTIONS, SERVICE, BaseClient, blocking_channel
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
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Result]]:
    async def method(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        # Preparing a call may read files.
        return await self._send(await asyncio.to_thread(prepare, *args, **kwargs))

    return _calls.documented_as(prepare, method)


class AsyncClient(BaseClient):
    """`Client` for asyncio. Make it in the event loop that will use it."""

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

    async def stream_verify(
        self,
        claim: str | Voiceprint,
        chunks: AsyncIterable[Sound],
        *,
        wait_for_end: bool = False,
        on_interim: Callable[[Interim], object] | None = None,
        **options: Unpack[_calls.Options],
    ) -> Verdict:
        """`verify` for audio that is still being spoken. It returns once the evidence suffices.

        The first chunk states the format of all.
        """
        loop = asyncio.get_running_loop()
        source = aiter(chunks)

        async def next_chunk() -> "Sound | None":
            return await anext(source, None)

        def from_the_loop() -> Iterator[Sound]:
            while (
                chunk := asyncio.run_coroutine_threadsafe(next_chunk(), loop).result()
            ) is not None:
                yield chunk

        stream = Stream(claim, wait_for_end, options)
        stream.start(self._stream_channel, from_the_loop(), self._timeout, self._metadata)
        reader = ThreadPoolExecutor(1)  # The loop's own has too few threads to wait in.
        try:
            while isinstance(
                result := await loop.run_in_executor(reader, stream.next_result), Interim
            ):
                if on_interim is not None:
                    on_interim(result)
            return result
        finally:
            stream.cancel()
            reader.shutdown(wait=False)

    def list_speakers(self, *, page_size: int | None = None) -> AsyncIterator[Speaker]:
        """Every speaker, oldest first, without the voiceprint."""
        return self._speakers(_calls.list_page, page_size)

    def export_speakers(self, *, page_size: int | None = None) -> AsyncIterator[Speaker]:
        """Every speaker, oldest first, with the voiceprint."""
        return self._speakers(_calls.export_page, page_size)

    async def close(self) -> None:
        self._stream_channel.close()
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _open(self, server: str, credentials: grpc.ChannelCredentials | None) -> None:
        # grpc.aio loses a stream's status if the server ends it during a write, as ours often does.
        self._stream_channel = blocking_channel(server, credentials)
        if credentials is None:
            self._channel = grpc.aio.insecure_channel(server, CHANNEL_OPTIONS)
        else:
            self._channel = grpc.aio.secure_channel(server, credentials, CHANNEL_OPTIONS)

    async def _send(self, call: _calls.Call[Result]) -> Result:
        method: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]
        method = self._channel.unary_unary(f"/{SERVICE}/{call.method}")
        request = call.request.SerializeToString()
        with as_earmark_error():
            return call.parse(await method(request, timeout=self._timeout, metadata=self._metadata))

    async def _speakers(self, pager: _calls.Pager, page_size: int | None) -> AsyncIterator[Speaker]:
        token: str | None = ""
        while token is not None:
            page = await self._send(pager(token, page_size))
            for speaker in page.speakers:
                yield speaker
            token = page.next_page_token or None
