"""Earmark beside Kaldi, as shared/peer/kaldi.sh runs it."""

import functools
import os
import re
import subprocess

import numpy as np

import earmark
from common import (
    EARMARK_MODEL,
    ON_ONE_CORE,
    SHARED,
    best_seconds,
    heading,
    listed,
    one_core_server,
    row,
    seconds_of,
    wav_copy,
)
from harness import BUILD, RATE, run

KALDI = ["bash", SHARED / "peer/kaldi.sh"]
FIT_EXTRACTOR = BUILD / "bin/earmark-bench-fit"


def shell(script, folder):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    with (folder / "log").open("a") as log:
        run("bash", "-eo", "pipefail", "-c", script, cwd=folder, stderr=log, env=environment)


@functools.cache
def shipped_size():
    """The widest model's Gaussians and rank."""
    line = re.search(r".*Gaussians.*", run(EARMARK_MODEL, "info", text=True))[0]
    return tuple(re.findall(r"\d+", line))


def train(model, data):
    # Kaldi's back end needs speakers with several recordings. With so few, it takes no time.
    names = [name for name, _ in listed(data / "wav.scp")]
    (data / "groups").write_text("".join(f"{name} {i % 8}\n" for i, name in enumerate(names)))
    words = [model, data / "wav.scp", data / "groups", str(RATE), *shipped_size()]
    run(*KALDI, "train", *words, env={**os.environ, "LDA_DIM": "4"})


def trained(work):
    if not (work / "kaldi/plda").exists():
        train(work / "kaldi", wav_copy(work, "train", 4))
    return work / "kaldi"


def training(work):
    """Training a UBM and a T-matrix of the shipped size on a quarter of the speech, on two cores"""
    data = wav_copy(work, "train", 4)
    theirs = seconds_of(lambda: train(work / "kaldi", data))
    ours = seconds_of(lambda: run(FIT_EXTRACTOR, data, *shipped_size(), work / "fitted.model"))
    heading("", "Seconds", "Times as fast")
    row("Kaldi", theirs, 1)
    row("Earmark", ours, theirs / ours)


def with_first_alone(data):
    """Puts each recording in a trial with itself, so that scoring adds nothing to extraction."""
    first = data.with_name(f"{data.name}-first")
    first.mkdir(exist_ok=True)
    recordings = listed(data / "wav.scp")
    (first / "wav.scp").write_text(f"{recordings[0][0]} {data / recordings[0][1]}\n")
    for folder, some in ((data, recordings), (first, recordings[:1])):
        (folder / "trials").write_text("".join(f"{name} {name}\n" for name, _ in some))
    return data, first


def compare_extraction(work, kaldi_model, rivals):
    """The time of all files less that of one. They take turns, so that a busy spell hits each."""

    def by_kaldi(data):
        return run(*ON_ONE_CORE, *KALDI, "extract", kaldi_model, data / "wav.scp", work / "vectors")

    rivals = {"Kaldi": (by_kaldi, wav_copy(work, "test", 1)), **rivals}
    times = {name: [] for name in rivals}
    for _ in range(3):
        for name, (extract, data) in rivals.items():
            times[name].append(
                [seconds_of(functools.partial(extract, part)) for part in with_first_alone(data)]
            )
    files = len(listed(wav_copy(work, "test", 1) / "wav.scp"))
    each = {name: -float(np.diff(np.min(times[name], axis=0))[0]) / (files - 1) for name in rivals}
    heading(f"{files} files", "ms a file", "Times as fast", "Not scored")
    for name, (extract, data) in rivals.items():
        unscored = 0 if name == "Kaldi" else extract(data).count(b" nan\n")
        row(name, 1000 * each[name], each["Kaldi"] / each[name], unscored)


def scoring(*flags):
    return lambda data: run(
        *ON_ONE_CORE, EARMARK_MODEL, "score", data, *flags, stderr=subprocess.DEVNULL
    )


def extraction(work):
    """Extraction on one core, at the shipped size"""
    clean, noisy = wav_copy(work, "test", 1), work / "test-in-crowd"
    if not noisy.exists():
        noise = SHARED / "noise/train/crowd-ice-skating.opus"
        run(EARMARK_MODEL, "mix", clean, "--noise", noise, "--snr", "5", "--output", noisy)
    rivals = {
        "Earmark, no compensation": (scoring("--compensation", "none"), clean),
        "Earmark, the default path at 5 dB": (scoring(), noisy),
    }
    compare_extraction(work, trained(work), rivals)


def large_extraction(work):
    """Extraction on one core, with 512 Gaussians and rank 400

    Kaldi's time depends on its UBM and not on the values in its T-matrix, which is left untrained.
    """
    data, theirs, ours = wav_copy(work, "train", 4), work / "kaldi-large", work / "large.model"
    theirs.mkdir(exist_ok=True)
    if not (theirs / "extractor").exists():
        shell(
            f"""cp {trained(work)}/{{mfcc.conf,columns}} .
            model=. work=.; source <(sed -n '/^features()/,/^}}/p' {KALDI[1]})
            features {data}/wav.scp
            gmm-global-init-from-feats --num-gauss=512 --num-frames=200000 --num-iters=10 \\
              --num-threads=2 ark:features ubm
            gmm-global-to-fgmm ubm - |
              ivector-extractor-init --ivector-dim=400 --use-weights=false - extractor""",
            theirs,
        )
    run(FIT_EXTRACTOR, data, "512", "400", ours)
    extract = scoring("--models", ours, "--compensation", "none")
    rivals = {"Earmark, no compensation": (extract, wav_copy(work, "test", 1))}
    compare_extraction(work, theirs, rivals)


def batch(work):
    """1,000 by 1,000 scores on one core: BatchScore over gRPC, and ivector-plda-scoring"""
    random = np.random.default_rng(0)
    voices = random.normal(size=(1000, int(shipped_size()[1])))
    sides = {side: 0.6 * (voices + random.normal(size=voices.shape)) for side in "ab"}
    folder = work / "batch"
    folder.mkdir(exist_ok=True)
    for side, vectors in sides.items():
        lines = (f"{side}{i} [ {' '.join(map(str, each))} ]\n" for i, each in enumerate(vectors))
        (folder / f"{side}.txt").write_text("".join(lines))
    (folder / "spk2utt").write_text("".join(f"{i} a{i} b{i}\n" for i in range(1000)))
    (folder / "trials").write_text(
        "".join(f"a{i} b{j}\n" for i in range(1000) for j in range(1000))
    )
    shell(
        """cat a.txt b.txt | ivector-compute-plda ark:spk2utt ark:- plda
        for side in a b; do copy-vector ark:$side.txt ark:$side; done""",
        folder,
    )
    score = f"{' '.join(ON_ONE_CORE)} ivector-plda-scoring plda ark:a ark:b trials scores"
    theirs = seconds_of(lambda: shell(score, folder))

    heading("", "Seconds", "Times as fast")
    row("Kaldi", theirs, 1)
    with one_core_server() as server, earmark.Client(server.address) as client:
        for label, snrs_db in {"clean": (30, 40), "noisy, and compensated": (0, 20)}.items():
            inputs = [
                [
                    earmark.vector(
                        each, speech_seconds=random.uniform(3, 30), snr_db=random.uniform(*snrs_db)
                    )
                    for each in vectors
                ]
                for vectors in sides.values()
            ]
            assert np.isfinite(client.batch_score(*inputs).scores[:]).all()
            ours = best_seconds(functools.partial(client.batch_score, *inputs), budget=1)
            row(f"Earmark, {label}", ours, theirs / ours)
