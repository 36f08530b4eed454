"""Who gets in: through streams, identification, enrolment and the quality gates."""

import math
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import earmark
from common import EARMARK_MODEL, SHARED, heading, listed, row, wav_copy
from harness import RATE, Server, run

TEST = SHARED / "speech/test"


def percent(flags):
    return f"{100 * sum(map(bool, flags)) / len(flags):.2f}"


def streams(work):
    """StreamVerify beside Verify at a nominal 1%, on 3,000 impostor and 500 target trials"""
    clean, noisy = wav_copy(work, "test", 1), work / "test-in-fan"
    if not noisy.exists():
        noise = SHARED / "noise/test/fan-server.opus"
        run(EARMARK_MODEL, "mix", clean, "--noise", noise, "--snr", "5", "--output", noisy)
    trials = listed(TEST / "trials")
    samples = {
        kind: random.Random(0).sample([trial[:2] for trial in trials if trial[2] == kind], count)
        for kind, count in {"nontarget": 3000, "target": 500}.items()
    }
    heading("", "Verify accepts, %", "The stream accepts, %")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        earmark.Client(server.address) as client,
        ThreadPoolExecutor(3) as pool,
    ):
        for label, data in {"clean": clean, "both sides in the fan at 5 dB": noisy}.items():
            files = {name: data / path for name, path in listed(data / "wav.scp")}
            voices = {name: client.extract(files[name]) for name in {trial[0] for trial in trials}}
            for kind, sample in samples.items():
                claims = [voices[enrolment] for enrolment, _ in sample]
                probes = [files[probe] for _, probe in sample]
                whole = list(pool.map(client.verify, claims, probes))
                streamed = list(pool.map(client.stream_verify, claims, ([f] for f in probes)))
                row(f"{label}, {kind}", percent(whole), percent(streamed))


def strangers(_work):
    """Identify at a nominal 1%, with half of the 40 speakers enrolled"""
    files = {name: TEST / path for name, path in listed(TEST / "wav.scp")}
    speaker_of = dict(listed(TEST / "utt2spk"))
    targets = [trial[:2] for trial in listed(TEST / "trials") if trial[2] == "target"]
    enrolments = {speaker_of[enrolment]: enrolment for enrolment, _ in targets}
    enrolled = dict(sorted(enrolments.items())[::2])
    outcomes = {"An enrolled speaker": [], "A stranger": []}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        earmark.Client(server.address) as client,
    ):
        for speaker, enrolment in enrolled.items():
            client.enroll(speaker, files[enrolment])
        for enrolment, probe in targets:
            if enrolment == enrolments[speaker := speaker_of[probe]]:
                kind = "An enrolled speaker" if speaker in enrolled else "A stranger"
                outcomes[kind].append((speaker, client.identify(files[probe]).speaker_id))
    heading("", "Probes", "Named rightly, %", "Taken for another, %")
    for kind, pairs in outcomes.items():
        right = [found == speaker for speaker, found in pairs]
        wrong = [found not in (speaker, None) for speaker, found in pairs]
        row(kind, len(pairs), percent(right), percent(wrong))


def mix_ups(_work):
    """The test trials that the check of an enrolment would refuse as another voice"""
    scores = run(EARMARK_MODEL, "score", TEST, text=True).splitlines()
    refused = {"target": [], "nontarget": []}
    for line, (*_, kind) in zip(scores, listed(TEST / "trials"), strict=True):
        refused[kind].append(float(line.split()[-1]) < math.log(1 / 3))
    heading("", "Refused, %")
    for kind, flags in refused.items():
        row(kind, percent(flags))


def music(_work):
    """Pieces of 10 s of music and of the test noises. It needs asterisk-moh-opsound-g722."""
    groups = {
        "music on hold": sorted(Path("/usr/share/asterisk/moh").glob("*.g722")),
        "noise/test": sorted((SHARED / "noise/test").glob("*.opus")),
    }
    heading("", "Pieces", "Taken for speech", "Accepted against another piece")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        earmark.Client(server.address) as client,
    ):
        for label, files in groups.items():
            pieces = []
            for file in files:
                decode = ["ffmpeg", "-v", "error", "-i", file, "-ar", str(RATE), "-f", "s16le", "-"]
                samples = np.frombuffer(run(*decode), "<i2")
                whole = samples[: len(samples) // (10 * RATE) * 10 * RATE]
                pieces += [(piece, RATE) for piece in whole.reshape(-1, 10 * RATE)]
            passed = [each for each in pieces if not client.compare(each, each).reason]
            matched = [any(client.compare(a, b) for b in passed if b is not a) for a in passed]
            row(label, len(pieces), len(passed), sum(matched))
