import itertools
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cluster import start_cluster, succeeds
from harness import Load, wait_for


@pytest.fixture
def cluster(tmp_path, secrets):
    with start_cluster(tmp_path, secrets) as cluster:
        yield cluster


def start_load(cluster, secrets, recordings):
    flags = ["--seconds", "240", "--concurrency", "4"]
    return Load(cluster.address, *recordings, *flags, environment=secrets.environment())


def await_calls_on(*replicas):
    for replica in replicas:
        enough = replica.answered("Verify") + 20
        wait_for(lambda replica=replica, enough=enough: replica.answered("Verify") >= enough)


def test_a_rolling_restart_fails_no_call(cluster, secrets, recordings):
    with start_load(cluster, secrets, recordings) as load:
        await_calls_on(*cluster.replicas)
        for replica in cluster.replicas * 2:
            replica.stop()
            replica.start()
            await_calls_on(replica)
        assert load.interrupt()["errors_by_code"] == {}


def test_crashes_lose_no_enrolment_and_give_no_wrong_answer(cluster, secrets, recordings):
    client = cluster.client
    voices = [client.extract(recording) for recording in recordings]
    acknowledged = []
    done = threading.Event()

    def enrol_and_verify(number):
        client.enroll(str(number), voices[number % 2])
        acknowledged.append(number)
        assert client.verify(str(number), voices[number % 2])
        assert not client.verify(str(number), voices[1 - number % 2])

    def keep_enrolling():
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            succeeds(lambda number=number: enrol_and_verify(number))

    def await_enrolments():
        enough = len(acknowledged) + 10
        wait_for(lambda: len(acknowledged) >= enough or enrolling.done())

    with start_load(cluster, secrets, recordings) as load, ThreadPoolExecutor() as pool:
        enrolling = pool.submit(keep_enrolling)
        try:
            await_calls_on(*cluster.replicas)
            cluster.replicas[0].stop(signal.SIGKILL)
            await_enrolments()
            cluster.replicas[0].start()
            await_calls_on(*cluster.replicas)
            cluster.postgres.crash()
            cluster.postgres.start()
            await_enrolments()
            await_calls_on(*cluster.replicas)
        finally:
            done.set()
        enrolling.result()
        assert set(load.interrupt()["errors_by_code"]) <= {"UNAVAILABLE"}

    stored = {speaker.speaker_id: speaker.voiceprint for speaker in client.export_speakers()}
    assert all(stored[str(number)] == voices[number % 2] for number in acknowledged)
