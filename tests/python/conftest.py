import pytest

import earmark
from harness import CARLO, JUNE, Secrets, Server, speech, wav


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    """The files of two voices."""
    folder = tmp_path_factory.mktemp("recordings")
    for voice in (JUNE, CARLO):
        (folder / f"{voice}.wav").write_bytes(wav(speech(voice, 5)))
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def secrets(tmp_path_factory):
    return Secrets(tmp_path_factory.mktemp("private") / "secrets")


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "server") as server:
        yield server


@pytest.fixture
def client(server):
    with earmark.Client(server.address) as client:
        yield client
