"""Prints the equal error rate of a data set of vectors, with each trial scored by its cosine."""

import sys
from pathlib import Path

import numpy as np


def main(folder: Path) -> None:
    vectors = np.load(folder / "vectors.npy")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    by_id = dict(zip((folder / "vectors.ids").read_text().splitlines(), vectors, strict=True))
    trials = [line.split() for line in (folder / "trials").read_text().splitlines()]
    scores = [by_id[enrolment] @ by_id[test] for enrolment, test, _ in trials]
    is_target = np.array([label == "target" for *_, label in trials])[np.argsort(scores)]
    misses = np.cumsum(is_target) / is_target.sum()
    false_accepts = 1 - np.cumsum(~is_target) / (~is_target).sum()
    print(f"EER by cosine: {100 * np.maximum(misses, false_accepts).min():.2f}%")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
