"""Prints the figures of the docs. It needs two cores to itself, and ../shared.

The parts that run Kaldi need its programs on PATH; ../shared/peer/kaldi.sh says how to get them.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import costs
import false_accepts
import interfaces
import kaldi
import limits
import million
import own_data
import serving
import stages

PARTS = {
    "extraction": kaldi.extraction,
    "large": kaldi.large_extraction,
    "training": kaldi.training,
    "batch": kaldi.batch,
    "stages": stages.measure,
    "rpcs": interfaces.rpcs,
    "commands": interfaces.commands,
    "fitting": interfaces.fitting_commands,
    "growth": own_data.growth,
    "adaptation": own_data.adaptation,
    "imported": own_data.imported,
    "overhead": serving.overhead,
    "overload": serving.overload,
    "vectors": serving.vectors,
    "soak": serving.soak,
    "million": million.measure,
    "costs": costs.measure,
    "limits": limits.measure,
    "streams": false_accepts.streams,
    "strangers": false_accepts.strangers,
    "mix-ups": false_accepts.mix_ups,
    "music": false_accepts.music,
    "channels": own_data.channels,
}

parser = argparse.ArgumentParser(
    prog="tests/bench/run",
    description=__doc__,
    epilog="\n".join(f"{name:12}{part.__doc__.splitlines()[0]}" for name, part in PARTS.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("parts", nargs="*", metavar="PART", help="by default all, in about an hour")
parser.add_argument("--work", type=Path, help="keeps recordings and Kaldi's models for another run")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {', '.join(unknown)}")

sys.stdout.reconfigure(line_buffering=True)
with tempfile.TemporaryDirectory() as scratch:
    work = (arguments.work or Path(scratch)).resolve()
    work.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts or PARTS:
        print(f"\n## {PARTS[name].__doc__.splitlines()[0]}\n")
        PARTS[name](work)
