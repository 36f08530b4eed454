"""Turns a Kaldi data directory of recordings into one of Resemblyzer's vectors."""

import argparse
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import librosa
import numpy as np
import torch
from numpy.typing import NDArray
from resemblyzer import VoiceEncoder, preprocess_wav

RATE = 16_000


def read_list(file: Path) -> dict[str, str]:
    return dict(line.split(maxsplit=1) for line in file.read_text().splitlines())


def cuts(name: str, path: Path, seconds: float | None) -> Iterator[tuple[str, NDArray[np.float32]]]:
    samples, _ = librosa.load(path, sr=RATE)
    if seconds is None:
        yield name, samples
        return
    count = max(1, round(len(samples) / RATE / seconds))
    for number, cut in enumerate(np.array_split(samples, count)):
        yield f"{name}-{number}", cut


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--cut", type=float, help="make a vector of every so many seconds")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    encoder = VoiceEncoder("cpu", verbose=False)
    speaker_of = read_list(arguments.data / "utt2spk")
    vectors, speakers, times = [], {}, []
    for recording, path in read_list(arguments.data / "wav.scp").items():
        for name, samples in cuts(recording, arguments.data / path, arguments.cut):
            start = time.process_time()
            vectors.append(encoder.embed_utterance(preprocess_wav(samples)))
            times.append(time.process_time() - start)
            speakers[name] = speaker_of[recording]

    arguments.output.mkdir(parents=True, exist_ok=True)
    np.save(arguments.output / "vectors.npy", vectors)
    (arguments.output / "vectors.ids").write_text("".join(f"{name}\n" for name in speakers))
    (arguments.output / "utt2spk").write_text("".join(f"{a} {b}\n" for a, b in speakers.items()))
    if (arguments.data / "trials").exists():
        shutil.copyfile(arguments.data / "trials", arguments.output / "trials")
    # The first call also warms the libraries up.
    print(f"{arguments.output}: {len(vectors)} vectors, {1000 * np.mean(times[1:]):.0f} ms each")


if __name__ == "__main__":
    main()
