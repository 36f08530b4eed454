"""Fails if a refusal takes a second or has another reason, or if the server does not go on."""

import functools
import tempfile
import time
from pathlib import Path

import grpc
import numpy as np

import earmark
from earmark._errors import as_earmark_error
from harness import JUNE, Server, run, speech, wav

MIB = 1 << 20
OVER = "AUDIO_OVER_LIMIT"


def silence(folder, seconds, rate, channels, options):
    """A minute is encoded, and its packets are repeated."""
    source = f"anullsrc=r={rate}:cl={channels}c"
    codec, suffix = options.rsplit(" ", 1)
    minute, whole = folder / f"minute.{suffix}", folder / f"whole.{suffix}"
    ffmpeg = ["ffmpeg", "-v", "error", "-y"]
    if suffix == "flac":  # Its frames are numbered, and cheap.
        run(*ffmpeg, "-f", "lavfi", "-i", source, "-t", str(seconds), *codec.split(), whole)
    else:
        run(*ffmpeg, "-f", "lavfi", "-i", source, "-t", "60", *codec.split(), minute)
        run(*ffmpeg, "-stream_loop", "-1", "-i", minute, "-t", str(seconds), "-c", "copy", whole)
    return whole.read_bytes()


def recordings(folder):
    yield "33 MiB", bytes(33 * MIB), "RESOURCE_EXHAUSTED"
    yield "601 s of WAV", wav(speech(JUNE, 601)), OVER
    yield (
        "69 min of mu-law",
        earmark.audio(bytes(31 * MIB), encoding="ulaw", sample_rate_hz=8000),
        OVER,
    )
    yield "9 channels", (np.zeros((16_000, 9), np.int16), 16_000), OVER
    yield "7,999 Hz", (speech(JUNE, 5), 7_999), OVER
    yield "192,001 Hz", (speech(JUNE, 5), 192_001), OVER
    for name, *recipe in [
        ("5 h of FLAC", 18_000, 16_000, 1, "-c:a flac flac"),
        (
            "11 min of FLAC, 8 x 192 kHz",
            660,
            192_000,
            8,
            "-compression_level 0 -frame_size 65535 flac",
        ),
        ("5 h of Ogg Opus", 18_000, 48_000, 1, "-b:a 6k opus"),
        ("5 h of Ogg Vorbis", 18_000, 8_000, 1, "-c:a libvorbis ogg"),
        ("5 h of WebM", 18_000, 48_000, 1, "-b:a 6k webm"),
        ("3 h of M4A", 10_800, 48_000, 2, "-c:a aac m4a"),
        ("10 h of M4A", 36_000, 48_000, 2, "-c:a aac m4a"),
        ("5 h of ADTS", 18_000, 48_000, 2, "-c:a aac aac"),
        ("5 h of ALAC in CAF", 18_000, 48_000, 2, "-c:a alac caf"),
        ("4 h of MP3", 14_400, 8_000, 1, "-b:a 16k mp3"),
    ]:
        file = silence(folder, *recipe)
        yield f"{name} in {len(file) / MIB:.1f} MiB", file, OVER
    yield "186 h of AMR pauses", b"#!AMR\n" + b"\x7c" * (31 * MIB), OVER


def send_unread(address, message):
    """Without the client, which would take longer to copy it than the server takes to refuse."""
    with as_earmark_error(), grpc.insecure_channel(address) as channel:
        channel.unary_unary("/earmark.v1.EarmarkService/Verify")(message)


def cases(client, address, folder):
    yield "500 MiB", functools.partial(send_unread, address, bytes(500 * MIB)), "RESOURCE_EXHAUSTED"
    for name, recording, reason in recordings(folder):
        yield name, lambda recording=recording: client.verify("june", recording), reason
    raw = client.extract(wav(speech(JUNE, 5))).recordings[0].vectors[0]
    vectors = [earmark.vector(raw.values, model=raw.model)] * 1001
    yield (
        "1,001 x 1,000 scores",
        lambda: client.batch_score(vectors, vectors[1:]),
        "BATCH_TOO_LARGE",
    )
    yield "an id of 257 bytes", lambda: client.get_speaker("é" * 128 + "a"), "INVALID_SPEAKER_ID"
    yield "an id of 31 MiB", lambda: client.get_speaker("a" * 31 * MIB), "INVALID_SPEAKER_ID"


def measure(_work):
    """The refusal of input past each limit, by a server with 1 GB of address space"""
    failures = 0
    cap = ["/usr/bin/prlimit", "--as=1000000000"]
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), launcher=cap) as server:
        client = earmark.Client(server.address)
        client.enroll("june", wav(speech(JUNE, 20)))
        for name, call, expected in cases(client, server.address, Path(folder)):
            start = time.monotonic()
            try:
                call()
                reason = message = "it was answered"
            except earmark.Error as error:
                reason, message = error.reason or error.code.name, error.message
            seconds = time.monotonic() - start
            failed = seconds >= 1 or reason != expected
            failures += failed
            print(f"{name:44}{1000 * seconds:6.0f} ms  {reason}", f"FAILS: {message}" * failed)
        failures += not client.verify("june", wav(speech(JUNE, 600)))
        print(f"At most {server.memory('VmHWM') / 1e6:.0f} MB were resident.")
    assert not failures
