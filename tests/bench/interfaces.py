"""Every RPC and every command of earmark-model, as users call them."""

import functools
import itertools
import subprocess
import tempfile
from pathlib import Path

import earmark
from common import (
    EARMARK_MODEL,
    FORMATS,
    LENGTHS,
    SHARED,
    best_seconds,
    heading,
    one_core_server,
    recording,
    row,
    seconds_of,
    time_and_memory,
)
from harness import CARLO, JUNE, ROOT, run, speech, wav

NOISE = SHARED / "noise/train/machine-dryer.opus"


def by_length_and_format(work, title, unit, tasks):
    """Each task takes a file."""
    heading(title, *(f"{seconds} s" for seconds in LENGTHS))
    for (name, task), suffix in itertools.product(tasks.items(), FORMATS):
        files = [recording(work, seconds, suffix) for seconds in LENGTHS]
        row(f"{name}, {suffix}", *(best_seconds(functools.partial(task, f)) / unit for f in files))


def rpcs(work):
    """Each RPC in milliseconds, from the Python client to a server on one core"""
    patient = one_core_server("--max-failed-attempts", "0")
    with patient as server, earmark.Client(server.address) as client:
        voice = client.extract(wav(speech(JUNE, 20)))
        client.enroll("june", voice)

        def stream(file):
            content = file.read_bytes()
            chunks = (content[i : i + 16_384] for i in range(0, len(content), 16_384))
            return client.stream_verify(voice, chunks, wait_for_end=True)

        def judged(call):
            def checked(file):
                assert call(file).decision is not earmark.Decision.INCONCLUSIVE

            return checked

        with_audio = {
            "Verify": judged(lambda file: client.verify("june", file)),
            "StreamVerify": judged(stream),
            "Compare": judged(lambda file: client.compare(voice, file)),
            "Identify": judged(client.identify),
            "BatchScore": lambda file: client.batch_score([voice], [file]),
            "Extract": client.extract,
            "Enroll": lambda file: client.enroll("other", file, replace=True),
        }
        by_length_and_format(work, "RPC", 1e-3, with_audio)

        print()
        heading("RPC", "ms")
        speakers = list(client.export_speakers())
        for name, call in {
            "GetServerInfo": client.get_server_info,
            "GetSpeaker": lambda: client.get_speaker("june"),
            "ListSpeakers": lambda: list(client.list_speakers()),
            "UnlockSpeaker": lambda: client.unlock_speaker("june"),
            "ExportSpeakers": lambda: list(client.export_speakers()),
            "DeleteSpeaker and ImportSpeakers": lambda: (
                client.delete_speaker("june"),
                client.import_speakers(speakers),
            ),
            "ListNoiseModels": client.list_noise_models,
        }.items():
            row(name, 1000 * best_seconds(call))


def model_tool(*words):
    run(EARMARK_MODEL, *words, stderr=subprocess.DEVNULL)


def commands(work):
    """The commands that take recordings, in seconds on two cores, with their start"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for voice in (JUNE, CARLO):
            (folder / "known" / voice).mkdir(parents=True)
            (folder / "known" / voice / "1.wav").write_bytes(wav(speech(voice, 20)))
        (folder / "trials").write_text("june probe target\ncarlo probe nontarget\n")

        def data_set(file):
            known = f"june known/{JUNE}/1.wav\ncarlo known/{CARLO}/1.wav\n"
            (folder / "wav.scp").write_text(f"{known}probe {file}\n")
            return folder

        mixing = ["--noise", NOISE, "--snr", "5", "--output", folder / "mixed.wav"]
        tasks = {
            "score": lambda file: model_tool("score", data_set(file)),
            "evaluate": lambda file: model_tool("evaluate", data_set(file)),
            "identify": lambda file: model_tool("identify", folder / "known", data_set(file)),
            "mix": lambda file: model_tool("mix", file, *mixing),
        }
        by_length_and_format(work, "Command", 1, tasks)
        row("info", best_seconds(lambda: model_tool("info")), "", "", "")


def fitting_commands(work):
    """The commands that fit models, on two cores"""
    recipe = [ROOT / "models/recipe.txtpb", "--data", SHARED]
    noise = [NOISE, "--snr", "0,10", "--speech", SHARED / "speech/train"]
    heading("Command", "Seconds", "MB")
    for command, *words in [
        ["learn-noise", *noise, "--output", work / "dryer.noise"],
        ["papers", *recipe],
        ["train", *recipe, "--output", work / "models"],
    ]:
        row(command, *time_and_memory(work, EARMARK_MODEL, command, *words))

    with one_core_server() as server, earmark.Client(server.address) as client:
        row(
            "CreateNoiseModel",
            seconds_of(lambda: client.create_noise_model(work / "dryer.noise")),
            "",
        )
        row("DeleteNoiseModel", seconds_of(lambda: client.delete_noise_model("dryer")), "")
