"""What users stored opens, whole, in every later release. See tests/stored/README.md."""

import json
import shutil

import pytest

import earmark
from harness import BUILD, CARLO, JUNE, ROOT, Server, in_hiss, run, speech, wav


@pytest.mark.parametrize("folder", sorted((ROOT / "tests/stored").glob("version-*")))
def test_opens_what_an_earlier_release_stored(folder, tmp_path):
    shutil.copyfile(folder / "speakers.db", tmp_path / "speakers.db")
    voiceprint = earmark.Voiceprint.FromString((folder / "june.voiceprint").read_bytes())
    expected = json.loads((folder / "expected.json").read_text())
    with (
        Server(tmp_path, "--models", folder / "tiny.model") as server,
        earmark.Client(server.address) as client,
    ):
        exported = run(BUILD / "bin/earmark", "--server", server.address, "speakers", "export")
        assert list(map(json.loads, exported.splitlines())) == expected["speakers"]

        client.create_noise_model(folder / "hiss.noise", name="again")
        for noise_model in ("hiss", "again"):
            verdict = client.verify("carlo", voiceprint, noise_model=noise_model)
            assert verdict.score == pytest.approx(expected["score"], abs=0.01)
            assert verdict.threshold == pytest.approx(expected["threshold"], abs=0.01)

        # The model still makes the vectors that it made then.
        again = client.extract(wav(in_hiss(speech(JUNE, 10)))).recordings[0].vectors
        for now, then in zip(again, voiceprint.recordings[0].vectors, strict=True):
            assert list(now.values) == pytest.approx(list(then.values), abs=0.05)
        assert client.verify("carlo", wav(speech(CARLO, 10))).score > expected["score"]
