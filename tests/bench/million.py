"""A million speakers on PostgreSQL."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import earmark
from cluster import Postgres
from common import best_seconds, heading, in_process, one_core_server, recording, row, seconds_of
from earmark.v1.earmark_pb2 import Speaker

FEW, MANY = 1_000, 1_000_000


class Crowd:
    """Speakers with one clean vector each, which follows from their number."""

    def __init__(self, client):
        self._client = client
        self.dimension = client.get_server_info().models[0].dimension
        self._template = client.extract(self.probe(0)).SerializeToString()
        self._size = 0

    def values(self, number):
        return np.random.default_rng(number).standard_normal(self.dimension, np.float32)

    def probe(self, number):
        return earmark.vector(self.values(number), speech_seconds=20, snr_db=40)

    def grow_to(self, size):
        before, after = self._template.split(self.values(0).tobytes())
        for first in range(self._size, size, 1000):
            self._client.import_speakers(
                Speaker(
                    speaker_id=str(number),
                    voiceprint=earmark.Voiceprint.FromString(
                        before + self.values(number).tobytes() + after
                    ),
                )
                for number in range(first, first + 1000)
            )
        self._size = size


def verify_ms(client, size, probe, random):
    """Against a speaker who is drawn anew for each call."""
    speaker_id = str(random.integers(size))
    return 1000 * seconds_of(lambda: client.verify(speaker_id, probe))


def measure(work):
    """Verify and Identify among a million speakers on PostgreSQL, in milliseconds"""
    with (
        tempfile.TemporaryDirectory() as small_folder,
        tempfile.TemporaryDirectory() as large_folder,
        Postgres(Path(small_folder)) as small_store,
        Postgres(Path(large_folder)) as large_store,
        one_core_server("--store", small_store.url) as small_server,
        one_core_server("--store", large_store.url) as large_server,
        earmark.Client(small_server.address) as few,
        earmark.Client(large_server.address, timeout=600) as many,
    ):
        Crowd(few).grow_to(FEW)
        crowd = Crowd(many)
        print(f"The import took {seconds_of(lambda: crowd.grow_to(MANY)):.0f} s.\n")
        large_store.query("CHECKPOINT")

        # Every attempt fails, and so writes too. They take turns, so that a busy spell hits both.
        random = np.random.default_rng(0)
        heading("Verify of", f"{FEW:,} speakers", f"{MANY:,}", "% slower")
        probes = {"3 s of audio": recording(work, 3).read_bytes(), "a vector": crowd.probe(MANY)}
        for label, probe in probes.items():
            times = [
                (verify_ms(few, FEW, probe, random), verify_ms(many, MANY, probe, random))
                for _ in range(500)
            ]
            small, large = map(statistics.median, zip(*times, strict=True))
            row(label, small, large, 100 * (large / small - 1))

        wanted = crowd.probe(123_456)
        print(f"\nThe first Identify took {seconds_of(lambda: many.identify(wanted)):.0f} s.\n")
        found = many.identify(wanted)
        assert (found.speaker_id, found.compared_count) == ("123456", MANY)
        search = 1000 * best_seconds(lambda: many.identify(wanted), budget=2)
        read = in_process("Limit/Memory")["Limit/Memory"]
        assert read["bytes"] == 4 * MANY * crowd.dimension
        heading("", "ms", "Times the read")
        row(f"A plain read of {read['bytes'] / 1e6:.0f} MB", read["real_time"], 1)
        row("Identify", search, search / read["real_time"])
        print(f"\nThe server then has {large_server.memory('VmRSS') / 1e6:.0f} MB resident.")
