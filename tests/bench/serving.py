"""The server under `earmark load`, on loopback."""

import tempfile
import time
from pathlib import Path

import earmark
from common import FORMATS, cpu_seconds, heading, in_process, one_core_server, recording, row
from harness import Load, Server


def load(server, *arguments, seconds=8):
    return Load(server.address, *arguments, "--seconds", str(seconds)).result()


def overhead(work):
    """Verify of 10 s in noise, on one core: in process, and over gRPC with one worker"""
    file = recording(work, 10)
    alone, served = [], []
    with one_core_server() as server:
        for _ in range(8):  # They take turns, so that a busy spell of the machine hits both.
            alone.append(
                1000 / in_process("File/Verify/", file)["File/Verify/10s.wav"]["real_time"]
            )
            served.append(
                load(server, file, "--concurrency", "4", seconds=1)["requests_per_second"]
            )
    heading("", "Calls a second", "%")
    row("In process", max(alone), 100)
    row("Over gRPC, with a stored speaker", max(served), 100 * max(served) / max(alone))


def overload(work):
    """Verify of 10 s in noise, offered to a server on one core at three times its capacity"""
    file = recording(work, 10)
    with one_core_server() as server:
        steady = load(server, file, "--concurrency", "4")
        capacity = steady["requests_per_second"]
        flooded = load(server, file, "--rate", str(3 * capacity))
    heading("", "Answered a second", "% of capacity", "p99, ms", "Refused", "Unsent")
    for label, result in {"At capacity": steady, "At three times": flooded}.items():
        assert set(result["errors_by_code"]) <= {"RESOURCE_EXHAUSTED"}, result
        rate = result["requests_per_second"]
        row(
            label, rate, 100 * rate / capacity, result["p99_ms"], result["errors"], result["unsent"]
        )


def vectors(work):
    """Verify of a noisy i-vector against a caller's voiceprint, both compensated, on one core

    The server's own time is the fairer measure, since the client cannot keep up with empty calls.
    """
    with one_core_server() as server, earmark.Client(server.address) as client:
        values = client.extract(recording(work, 10)).recordings[0].vectors[0].values
        noisy = earmark.vector(values, speech_seconds=8, snr_db=6)
        assert client.verify(client.extract(noisy), noisy).compensation.noise_model
        (work / "noisy.vector").write_text(str(list(values)))
        flags = [
            work / "noisy.vector",
            "--speech-seconds",
            "8",
            "--snr",
            "6",
            "--concurrency",
            "16",
        ]

        heading("", "Calls a second", "µs of the server's", "% of the empty call's rate, by that")
        costs = {}
        for rpc in ("info", "verify-voiceprint"):
            before = cpu_seconds(server.process.pid)
            result = load(server, *flags, "--rpc", rpc)
            costs[rpc] = (cpu_seconds(server.process.pid) - before) / result["answered"]
            share = 100 * costs["info"] / costs[rpc]
            row(rpc, result["requests_per_second"], 1e6 * costs[rpc], share)


def soak(work):
    """Ten minutes of mixed RPCs, 20 a second"""
    files = [recording(work, seconds, suffix) for seconds in (3, 10) for suffix in FORMATS]
    rpcs = "verify,verify-voiceprint,stream-verify,compare,extract,batch-score,identify,info"
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        Load(server.address, *files, "--rpc", rpcs, "--rate", "20", "--seconds", "600") as calls,
    ):
        megabytes = []
        for _ in range(10):
            time.sleep(60)
            megabytes.append(f"{server.memory('VmRSS') / 1e6:.1f}")
        result = calls.result()
    print(f"{result['answered']} calls were answered, with {result['errors']} errors.")
    print(f"Resident after each minute: {', '.join(megabytes)} MB.")
    assert not result["errors"], result
