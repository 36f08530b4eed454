import asyncio
import inspect
import itertools
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

import earmark
from earmark.v1 import earmark_pb2
from harness import CARLO, JUNE, RATE, Server, address_of, reserve_port, speech, wav

ENROLMENT = (speech(JUNE, 20), RATE)
PROBE = speech(JUNE, 10, take=1)
IMPOSTOR = speech(CARLO, 10)
SILENCE = np.zeros(3 * RATE, np.int16)


def chunks_of(samples):
    return [(chunk, RATE) for chunk in np.array_split(samples, 25)]


@pytest.fixture
def client(client):
    client.enroll("june", ENROLMENT)
    return client


def test_only_an_acceptance_is_true(client):
    accepted, rejected, unsure = (client.verify("june", wav(x)) for x in (PROBE, IMPOSTOR, SILENCE))
    assert accepted
    assert accepted.score >= accepted.threshold
    assert not rejected
    assert not rejected.decision
    assert rejected.decision is earmark.Decision.REJECT
    assert not unsure
    assert unsure.decision is earmark.Decision.INCONCLUSIVE
    assert unsure.reason
    assert unsure.score is None

    assert client.identify(wav(PROBE), speaker_ids=["june"]).speaker_id == "june"
    nobody = client.identify(wav(IMPOSTOR))
    assert not nobody
    assert nobody.speaker_id is None


def test_every_form_of_a_recording_gets_one_score(client, tmp_path):
    path = tmp_path / "probe.wav"
    path.write_bytes(wav(PROBE))
    call = np.stack([IMPOSTOR, PROBE], axis=1)
    forms = [
        path,
        str(path),
        bytearray(wav(PROBE)),
        (PROBE, RATE),
        (PROBE.astype(">i2"), np.int64(RATE)),
        (PROBE / 2**15, RATE),
        (PROBE.astype(np.int32) << 16, RATE),
        (call[:, 1], RATE),
        earmark.audio(np.asfortranarray(call), sample_rate_hz=RATE, channel=2),
        earmark.audio(PROBE.tobytes(), encoding="pcm_s16le", sample_rate_hz=RATE),
    ]
    assert len({client.verify("june", form).score for form in forms}) == 1
    coarse = (PROBE // 256 + 128).astype(np.uint8)
    assert client.verify("june", (coarse, RATE)) == client.verify("june", wav(PROBE // 256 * 256))


@pytest.mark.parametrize(
    ("probe", "cause"),
    [
        (PROBE, "need a rate"),
        ((RATE, PROBE), "not int"),
        ((PROBE.astype(np.int64), RATE), "holds int64"),
        ((PROBE.reshape(2, 2, -1), RATE), "shape"),
        ((PROBE.tobytes(), RATE), "need an encoding"),
    ],
)
def test_a_mistaken_input_is_refused_before_any_call(probe, cause):
    with reserve_port() as port, pytest.raises((TypeError, ValueError), match=cause):
        earmark.Client(address_of(port)).verify("june", probe)


def test_voiceprints_vectors_and_options(client):
    voiceprint = client.extract(ENROLMENT)
    verdict = client.verify("june", wav(PROBE))
    assert client.verify(voiceprint, wav(PROBE)) == verdict
    assert client.compare(voiceprint, wav(PROBE)) == verdict
    scores = client.batch_score([voiceprint], [wav(IMPOSTOR), wav(PROBE)]).scores
    assert scores[1] == pytest.approx(verdict.score, abs=0.01)

    raw = voiceprint.recordings[0].vectors[0]
    assert client.verify("june", earmark.vector(np.array(raw.values), model=raw.model))
    strict = client.verify("june", wav(PROBE), false_accept_rate=1e-6, compensation="none")
    assert strict.threshold > verdict.threshold
    with pytest.raises(ValueError, match="false_acept_rate"):
        client.verify("june", wav(PROBE), false_acept_rate=1e-6)
    with pytest.raises(ValueError, match="empty"):
        client.identify(wav(PROBE), speaker_ids=[])
    with pytest.raises(TypeError, match="must be a list"):
        client.identify(wav(PROBE), speaker_ids="june")


def test_speakers_are_paged_moved_unlocked_and_deleted(client):
    for name in ("b", "c"):
        client.enroll(name, wav(IMPOSTOR))
    assert [s.speaker_id for s in client.list_speakers(page_size=2)] == ["june", "b", "c"]
    exported = list(client.export_speakers(page_size=1))
    client.delete_speaker("june")
    assert client.import_speakers(exported).created_count == 1
    assert not client.verify("june", wav(IMPOSTOR))
    assert client.get_speaker("june").failed_attempts == 1
    assert client.unlock_speaker("june").failed_attempts == 0


def test_an_error_has_its_code_reason_and_line_in_the_log(client, server):
    with pytest.raises(earmark.Error, match="SPEAKER_NOT_FOUND") as caught:
        client.verify("nobody", wav(PROBE))
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.code is grpc.StatusCode.NOT_FOUND
    with pytest.raises(earmark.Error, match="SHIPPED_NOISE_MODEL"):
        client.delete_noise_model(client.list_noise_models()[0].name)
    with pytest.raises(earmark.Error, match="INVALID_NOISE_MODEL"):
        client.create_noise_model(b"not one")
    with pytest.raises(earmark.Error) as late:
        client.with_timeout(1e-6).verify("june", wav(PROBE))
    assert late.value.code.name == "DEADLINE_EXCEEDED"
    assert client.get_server_info().models
    server.stop()
    assert error.request_id in [line.get("request_id") for line in server.log()]


def test_a_stream_scores_as_the_whole_or_ends_early(client):
    interims = []
    whole = client.stream_verify(
        "june", chunks_of(PROBE), wait_for_end=True, on_interim=interims.append
    )
    assert whole == client.verify("june", wav(PROBE))
    assert [interim.audio_seconds for interim in interims] == [2, 4, 8]

    ended = threading.Event()

    def never_closed():
        yield from chunks_of(np.tile(ENROLMENT[0], 2))
        ended.wait()

    try:
        assert client.stream_verify("june", never_closed())
    finally:
        ended.set()


def test_a_stream_whose_source_fails_gives_that_error_and_no_verdict(client):
    def broken():
        yield from chunks_of(PROBE)
        raise OSError("the microphone is gone")

    with pytest.raises(OSError, match="microphone"):
        client.stream_verify("june", broken(), wait_for_end=True)
    with pytest.raises(ValueError, match="another encoding, rate"):
        client.stream_verify("june", [(PROBE[:100], RATE), (PROBE, 8000)])
    with pytest.raises(ValueError, match="file of its own"):
        client.stream_verify("june", [wav(PROBE[:100]), wav(PROBE)])
    with pytest.raises(earmark.Error, match="SPEAKER_NOT_FOUND"):
        client.stream_verify("nobody", chunks_of(PROBE))


def test_asyncio_gives_the_same_answers(client, server):
    async def chunks(then=None):
        for chunk in chunks_of(PROBE):
            yield chunk
        if then:
            raise then

    async def main():
        async with earmark.AsyncClient(server.address) as aio:
            await aio.enroll("carlo", wav(IMPOSTOR))
            assert [s.speaker_id async for s in aio.list_speakers(page_size=1)] == ["june", "carlo"]
            with pytest.raises(earmark.Error, match="SPEAKER_NOT_FOUND"):
                await aio.get_speaker("nobody")
            with pytest.raises(earmark.Error, match="SPEAKER_NOT_FOUND"):
                await aio.stream_verify("nobody", chunks())
            with pytest.raises(OSError, match="microphone"):
                await aio.stream_verify("june", chunks(OSError("microphone")), wait_for_end=True)
            return await asyncio.gather(
                aio.verify("june", wav(PROBE)),
                aio.stream_verify("june", chunks(), wait_for_end=True),
            )

    assert asyncio.run(main()) == [client.verify("june", wav(PROBE))] * 2


def test_both_clients_have_a_method_for_every_rpc():
    def methods(kind):
        return {name for name in dir(kind) if not name.startswith("_")} - {"close", "with_timeout"}

    rpcs = earmark_pb2.DESCRIPTOR.services_by_name["EarmarkService"].methods
    assert methods(earmark.Client) == methods(earmark.AsyncClient)
    assert len(methods(earmark.Client)) == len(rpcs)
    assert "probe" in inspect.signature(earmark.Client.verify).parameters


def test_tls_and_keys(tmp_path, secrets):
    with Server(tmp_path, *secrets.flags) as server:
        assert secrets.client(server.address, "verify").compare(ENROLMENT, wav(PROBE))
        with pytest.raises(earmark.Error, match="ROLE") as caught:
            secrets.client(server.address, "verify").enroll("june", ENROLMENT)
        assert caught.value.code is grpc.StatusCode.PERMISSION_DENIED
        with pytest.raises(earmark.Error, match="UNKNOWN_CALLER"):
            earmark.Client(server.address, tls=earmark.Tls(secrets.ca)).get_server_info()
        untrusting = earmark.Client(server.address, api_key=secrets.keys["admin"], tls=True)
        with pytest.raises(earmark.Error, match="UNAVAILABLE"):
            untrusting.delete_speaker("june")


def test_a_client_certificate(tmp_path, secrets):
    (tmp_path / "keys.txt").write_text("app default verify certificate:localhost\n")
    flags = [*secrets.flags[2:], "--keys", tmp_path / "keys.txt", "--tls-client-ca", secrets.ca]
    with Server(tmp_path, *flags) as server:
        tls = earmark.Tls(secrets.ca, secrets.folder / "tls.crt", secrets.folder / "tls.key")
        assert earmark.Client(server.address, tls=tls).get_server_info().models


def test_a_lost_answer_is_asked_for_again_only_if_that_is_safe(client, server):
    """A relay passes every call on, and loses every other answer."""
    upstream = grpc.insecure_channel(server.address)
    calls = itertools.count()

    class Relay(grpc.GenericRpcHandler):
        def service(self, details):
            def forward(request, context):
                answer = upstream.unary_unary(details.method)(request)
                if next(calls) % 2 == 0:
                    context.abort(grpc.StatusCode.UNAVAILABLE, "lost")
                return answer

            return grpc.unary_unary_rpc_method_handler(forward)

    relay = grpc.server(ThreadPoolExecutor(1), [Relay()])
    relayed = earmark.Client(f"127.0.0.1:{relay.add_insecure_port('127.0.0.1:0')}")
    relay.start()
    try:
        assert relayed.enroll("again", ENROLMENT).recording_count == 1
        assert len(client.get_speaker("again").recordings) == 1
        with pytest.raises(earmark.Error, match="lost"):
            relayed.delete_speaker("again")
        assert next(calls) == 3
    finally:
        relay.stop(None)


def test_enrolment_refuses_a_voice_that_no_model_can_check(client):
    client.enroll("wide", wav(speech(JUNE, 10)), model="wideband")
    with pytest.raises(earmark.Error, match="NOT_COMPARABLE"):
        client.enroll("wide", wav(speech(CARLO, 10)), model="narrowband")
