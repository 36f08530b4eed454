"""What a call and a speaker cost each part of a deployment."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from cluster import start_cluster
from common import cpu_seconds
from earmark.v1.earmark_pb2 import Speaker
from harness import JUNE, Load, Secrets, in_hiss, run, speech, wav

SPEAKERS = 20_000
ENROLMENTS = 2_000


def spent(cluster):
    """Milliseconds of the replicas, the proxy and PostgreSQL, and bytes of log."""
    replicas = sum(cpu_seconds(replica.process.pid) for replica in cluster.replicas)
    others = cpu_seconds(cluster.proxy.pid), cpu_seconds(cluster.postgres.pid())
    log = sum(replica.log_file.stat().st_size for replica in cluster.replicas)
    return np.array([*(1000 * seconds for seconds in (replicas, *others)), log])


def measure_speakers(cluster):
    client = cluster.client
    voiceprint = client.extract(*(wav(speech(JUNE, 10, take)) for take in range(3)))
    for start in range(0, SPEAKERS, 1000):
        ids = (f"{number:036}" for number in range(start, start + 1000))
        client.import_speakers(Speaker(speaker_id=name, voiceprint=voiceprint) for name in ids)
    size = int(cluster.postgres.query("SELECT pg_total_relation_size('speakers')"))
    print(f"A speaker with three recordings: {size / SPEAKERS:.0f} bytes in PostgreSQL")

    start = time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: client.enroll(str(number), voiceprint), range(ENROLMENTS)))
    print(f"Enrolments into one tenant: {ENROLMENTS / (time.monotonic() - start):.0f} a second")
    return voiceprint


def measure_calls(cluster, secrets, folder):
    clean = speech(JUNE, 5)
    to_opus = "ffmpeg -v error -i - -b:a 24k -f opus -"
    files = {
        "clean.wav": wav(clean),
        "noisy.wav": wav(in_hiss(clean)),
        "noisy.opus": run(*to_opus.split(), input=wav(in_hiss(clean))),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
        before = spent(cluster)
        result = Load(cluster.address, folder / name, environment=secrets.environment()).result()
        assert not result["errors"], result
        replica, proxy, postgres, log = (spent(cluster) - before) / result["answered"]
        print(
            f"Verify of {name} ({len(content) / 1000:.0f} kB): {replica:.2f} ms in a replica,",
            f"{proxy:.2f} in the proxy, {postgres:.2f} in PostgreSQL; {log:.0f} bytes of log",
        )


def measure_identify(cluster, secrets, voiceprint):
    replica = cluster.replicas[0]
    before = replica.memory("VmRSS")
    compared = secrets.client(replica.address).identify(voiceprint).compared_count
    print(f"Identify: {(replica.memory('VmRSS') - before) / compared:.0f} bytes a speaker")


def measure(_work):
    """The costs of two replicas on PostgreSQL behind HAProxy, with TLS"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        secrets = Secrets(folder / "secrets")
        with start_cluster(folder, secrets) as cluster:
            voiceprint = measure_speakers(cluster)
            measure_calls(cluster, secrets, folder)
            measure_identify(cluster, secrets, voiceprint)
