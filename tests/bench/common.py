"""What the benchmarks share: timing, tables and recordings."""

import contextlib
import json
import os
import tempfile
import time
from pathlib import Path

from harness import BUILD, JUNE, RATE, ROOT, Server, in_hiss, run, speech, wav

SHARED = ROOT.parent / "shared"
EARMARK_MODEL = BUILD / "bin/earmark-model"
LENGTHS = (3, 10, 60, 600)
FORMATS = {"wav": "", "opus": "-b:a 24k", "m4a": "-ar 48000 -b:a 64k -aac_coder fast"}
CORES = sorted(os.sched_getaffinity(0))
ON_ONE_CORE = ["/usr/bin/taskset", "--cpu-list", str(CORES[0])]


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_seconds(work, budget=0.3):
    """The fastest of as many runs as fit the budget."""
    times = [seconds_of(work)]
    while sum(times) < budget:
        times.append(seconds_of(work))
    return min(times)


def time_and_memory(work, *command):
    """In seconds, and in MB at the peak."""
    run("/usr/bin/time", "--format=%e %M", "--output", work / "time", *command)
    seconds, kilobytes = map(float, (work / "time").read_text().split())
    return seconds, kilobytes * 1024 / 1e6


def cpu_seconds(pid):
    """Of a process and the children that it has now."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children))


def row(*cells):
    def shown(cell):
        if isinstance(cell, float):
            return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
        return f"{cell:,}" if isinstance(cell, int) else cell

    print("|", " | ".join(map(shown, cells)), "|")


def heading(*cells):
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def in_process(pattern, *files):
    """The results of earmark-bench on one core, by name."""
    flags = [f"--benchmark_filter={pattern}", "--benchmark_format=json", "--benchmark_min_time=0.3"]
    results = json.loads(run(*ON_ONE_CORE, BUILD / "bin/earmark-bench", *flags, *files))
    return {result["name"]: result for result in results["benchmarks"]}


@contextlib.contextmanager
def one_core_server(*flags):
    """All its threads share a core. Meanwhile this process and its children keep to another."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--workers", "1", *flags, launcher=ON_ONE_CORE) as server,
    ):
        os.sched_setaffinity(0, CORES[-1:])
        try:
            yield server
        finally:
            os.sched_setaffinity(0, CORES)


def recording(work, seconds, suffix="wav"):
    """Speech in hiss at 6 dB."""
    file = work / f"{seconds}s.{suffix}"
    if not file.exists():
        content = wav(in_hiss(speech(JUNE, seconds, take=1)))
        run("ffmpeg", "-v", "error", "-i", "-", *FORMATS[suffix].split(), file, input=content)
    return file


def listed(file):
    return [line.split() for line in file.read_text().splitlines()]


def convert(sources_and_targets, *options):
    """Forty at a time, because starting FFmpeg takes longer than converting a file."""
    for first in range(0, len(sources_and_targets), 40):
        inputs, outputs = [], []
        for place, (source, target) in enumerate(sources_and_targets[first : first + 40]):
            inputs += ["-i", source]
            outputs += ["-map", str(place), *options, target]
        run("ffmpeg", "-nostdin", "-y", "-v", "error", *inputs, *outputs)


def wav_copy(work, part, every):
    """A data set of 16-bit WAV copies of every so-manieth recording in a part of shared/speech."""
    source, folder = SHARED / "speech" / part, work / f"{part}-{every}"
    if (folder / "wav.scp").exists():
        return folder
    folder.mkdir(exist_ok=True)
    chosen = listed(source / "wav.scp")[::every]
    convert([(source / path, folder / f"{name}.wav") for name, path in chosen], "-ar", str(RATE))
    (folder / "wav.scp").write_text("".join(f"{name} {folder / name}.wav\n" for name, _ in chosen))
    return folder
