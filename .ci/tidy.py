#!/usr/bin/env python3
"""Runs clang-tidy on the given .cc files, or on all. The folder `build` must have been built.

Nearly all of clang-tidy's time goes into the headers, so the files of a target are joined
and checked as one. If that does not compile, as when two of them define one name, each half is
checked.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]

Flags = tuple[str, ...]


def read_commands() -> dict[Path, tuple[Flags, str]]:
    """Each file's flags, and the target that it belongs to."""
    commands = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = tuple(words[1 : words.index("-o")])
        commands[Path(entry["file"]).resolve()] = flags, entry["output"].partition(".dir/")[0]
    return commands


def group(files: list[Path]) -> list[tuple[list[Path], Flags]]:
    """The largest group first, so that the cores finish together."""
    commands = read_commands()
    groups: dict[tuple[Flags, str], list[Path]] = defaultdict(list)
    for file in files:
        flags, target = commands[file]
        includes_itself = "HWY_TARGET_INCLUDE" in file.read_text()
        groups[flags, str(file) if includes_itself else target].append(file)
    return sorted(((alike, key[0]) for key, alike in groups.items()), key=lambda g: -len(g[0]))


def tidy(file: Path, flags: Flags, *options: str) -> subprocess.CompletedProcess[str]:
    command = [*TIDY, *options, str(file), "--", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def in_sources(report: str, joined: str, files: list[Path]) -> str:
    """Turns places in the joined file into those in its parts."""
    places = [
        f"{file}:{number}"
        for file in files
        for number in range(1, file.read_text().count("\n") + 1)
    ]
    return re.sub(rf"{re.escape(joined)}:(\d+)", lambda match: places[int(match[1]) - 1], report)


def is_clean(files: list[Path], flags: Flags) -> bool:
    if len(files) == 1:
        result = tidy(files[0], flags)
        report = result.stdout + result.stderr
    else:
        # Joined, and not included: some checks look at the main file alone.
        with tempfile.NamedTemporaryFile("w", suffix=".cc") as joined:
            joined.writelines(file.read_text() for file in files)
            joined.flush()
            result = tidy(Path(joined.name), flags, "--checks=-readability-duplicate-include")
        report = in_sources(result.stdout + result.stderr, joined.name, files)
        if cause := re.search(r".*\[clang-diagnostic-error\]", report):
            print(f"Halving {len(files)} files: {cause[0]}", flush=True)
            middle = len(files) // 2
            return is_clean(files[:middle], flags) & is_clean(files[middle:], flags)
    if result.returncode != 0:
        print(report, flush=True)
    return result.returncode == 0


def main() -> int:
    tracked = subprocess.check_output(["git", "ls-files", "*.cc"], cwd=ROOT, text=True)
    files = [Path(name).resolve() for name in sys.argv[1:]]
    groups = group(files or [ROOT / name for name in tracked.splitlines()])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda alike: is_clean(*alike), groups))) else 1


if __name__ == "__main__":
    sys.exit(main())
