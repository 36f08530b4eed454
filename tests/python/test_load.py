import signal

import pytest

from harness import BUILD, RATE, Load, Server, address_of, reserve_port, run, wait_for, wav

EVERY_RPC = "verify,verify-voiceprint,stream-verify,compare,extract,batch-score,identify,info"


def test_it_counts_what_the_server_answered_and_leaves_nothing(server, client, recordings):
    client.enroll("customer", recordings[0])
    result = Load(server.address, *recordings, "--seconds", "1", "--concurrency", "32").result()
    assert result["errors"] == 0
    assert result["requests_per_second"] == pytest.approx(
        result["answered"] / result["seconds"], rel=0.01
    )
    assert 0 < result["p50_ms"] <= result["p99_ms"] <= result["p999_ms"]
    assert [(s.speaker_id, s.failed_attempts) for s in client.list_speakers()] == [("customer", 0)]
    server.stop()
    assert server.answered("Verify") == result["answered"] + len(recordings)


def test_it_takes_every_rpc_and_ends_in_order_when_interrupted(server, client, recordings):
    with Load(server.address, *recordings, "--rpc", EVERY_RPC, "--seconds", "120") as load:
        for method in ("StreamVerify", "Compare", "BatchScore", "Identify"):
            wait_for(lambda method=method: server.answered(method))
        result = load.interrupt()
    assert result["errors"] == 0
    assert result["seconds"] < 120
    assert not list(client.list_speakers())


def test_a_rate_counts_latency_from_when_a_call_was_due(server, recordings):
    flags = ["--rate", "10", "--concurrency", "1", "--rpc", "compare", "--seconds", "120"]
    with Load(server.address, recordings[0], *flags) as load:
        wait_for(lambda: server.answered("Compare"))
        server.process.send_signal(signal.SIGSTOP)
        run("sleep", "2")
        before = server.answered("Compare")
        server.process.send_signal(signal.SIGCONT)
        wait_for(lambda: server.answered("Compare") >= before + 10)
        result = load.interrupt()
    # One call was in flight during the pause. The median is long only if those behind it count.
    assert result["p50_ms"] > 300
    assert result["answered"] + result["unsent"] == pytest.approx(10 * result["seconds"], abs=50)


def test_overload_shows_as_errors_by_code(tmp_path, recordings):
    with Server(tmp_path, "--workers", "1", "--max-waiting-calls", "1") as server:
        result = Load(server.address, *recordings, "--seconds", "1", "--concurrency", "32").result()
    assert result["errors"] > 0
    assert result["errors_by_code"] == {"RESOURCE_EXHAUSTED": result["errors"]}


def test_vectors_and_a_table(server, client, recordings, tmp_path):
    file = tmp_path / "one.vector"
    file.write_text(str(list(client.extract(recordings[0]).recordings[0].vectors[0].values)))
    load = [BUILD / "bin/earmark", "--server", server.address, "load", file]
    table = run(*load, "--rate", "10", "--seconds", "1", text=True)
    assert "p99.9" in table
    assert "errors      0" in table
    assert "only audio" in Load(server.address, file, "--rpc", "stream-verify").failure()


def test_it_makes_no_speaker_that_its_key_could_not_remove(tmp_path, secrets, recordings):
    environment = secrets.environment("enroll")
    with Server(tmp_path, *secrets.flags) as server:
        advice = Load(server.address, *recordings, environment=environment).failure()
        assert "--rpc verify-voiceprint" in advice
        assert not list(secrets.client(server.address).list_speakers())
        flags = ["--rpc", "verify-voiceprint", "--seconds", "0.5"]
        assert Load(server.address, *recordings, *flags, environment=environment).result()[
            "answered"
        ]


def test_it_names_what_keeps_it_from_starting(server, recordings, tmp_path):
    silence = tmp_path / "silence.wav"
    silence.write_bytes(wav(memoryview(bytes(4 * RATE))))
    assert "silence.wav" in Load(server.address, recordings[0], silence).failure()
    for flag, value in [
        ("--rate", "nan"),
        ("--seconds", "0"),
        ("--concurrency", "0"),
        ("--rpc", "x"),
    ]:
        assert flag in Load(server.address, *recordings, flag, value).failure()
    with reserve_port() as port:
        assert "No server answers" in Load(address_of(port), *recordings).failure()
