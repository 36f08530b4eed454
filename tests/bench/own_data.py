"""What Earmark makes of a user's channel, Kaldi system and corpus."""

import json
import shutil
import wave

import numpy as np

from common import EARMARK_MODEL, SHARED, convert, heading, listed, row, time_and_memory, wav_copy
from harness import RATE, run, wav
from kaldi import KALDI

SPEECH = SHARED / "speech"
LOUDSPEAKER = SHARED / "impulse/device-laptop-speaker.wav"
G711 = ("-ar", "8000", "-c:a", "pcm_mulaw")
CHANNELS = (
    "device-smartphone-speaker",
    "device-laptop-speaker",
    "device-radio",
    "device-car-speakers",
    "room-bathroom",
    "room-coffee-shop",
    "room-seminar",
)
NOISE = SHARED / "noise/test/crowd-bar-belgrade.opus"
SMALL_RECIPE = """
augmentation { cut_seconds: 9 speeds: 1 }
noise_database { noises { name: "drone" drones: 10 } snrs_db: 5 pairs: 200 }
calibration_noises { drones: 2 }
detector_examples: 2000
models {
  name: "small" components: 32 rank: 50 pmc_voices: 10
  features { sample_rate_hz: 8000 bands: 24 cepstra: 19 deltas: 19 }
}
"""


def with_lists(folder, part):
    for name in ("utt2spk", "trials"):
        shutil.copyfile(SPEECH / part / name, folder / name)
    return folder


def percentages(data, *flags):
    """The EER, false accepts and true accepts of the last condition, by default the clean one."""
    results = json.loads(run(EARMARK_MODEL, "evaluate", data, "--json", *flags))["results"]
    eer, accepts, rejects = (
        100 * results[-1][key]["value"] for key in ("eer", "false_accepts", "false_rejects")
    )
    return eer, accepts, 100 - rejects


def samples_of(file):
    with wave.open(str(file)) as reader:
        return np.frombuffer(reader.readframes(reader.getnframes()), "<i2")


def played(work, part, response_file, name, *coding):
    """A part of the speech, every recording through one impulse response and FFmpeg's `coding`."""
    folder, recordings = work / f"{part}-{name}", listed(wav_copy(work, part, 1) / "wav.scp")
    if (folder / "wav.scp").exists():
        return folder
    folder.mkdir(exist_ok=True)
    response = np.ones(1)
    if response_file:
        convert([(response_file, folder / "response.wav")], "-ar", str(RATE), "-ac", "1")
        response = samples_of(folder / "response.wav")
    for each, path in recordings:
        samples = samples_of(path)
        size = 1 << (len(samples) + len(response)).bit_length()
        heard = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))
        levels = heard[: len(samples)] * 16_000 / np.abs(heard).max()
        (folder / f"{each}.wav").write_bytes(wav(levels.astype("<i2")))
    suffix = "coded.wav" if coding else "wav"
    if coding:
        convert([(folder / f"{n}.wav", folder / f"{n}.{suffix}") for n, _ in recordings], *coding)
    (folder / "wav.scp").write_text("".join(f"{each} {each}.{suffix}\n" for each, _ in recordings))
    return with_lists(folder, part)


def channels(work):
    """Both sides of every test trial through one channel, at a nominal 1%"""
    heading("Channel", "EER, %", "Impostors accepted, %", "True speakers accepted, %")
    band = ["-af", "highpass=300,highpass=300,lowpass=3400,lowpass=3400"]
    row(
        "a telephone's band and G.711",
        *percentages(played(work, "test", None, "band", *band, *G711)),
    )
    for name in CHANNELS:
        row(name, *percentages(played(work, "test", SHARED / f"impulse/{name}.wav", name)))


def adaptation(work):
    """All audio through a laptop's loudspeaker and G.711: fitted on dev, and measured on test"""
    dev, test = (played(work, part, LOUDSPEAKER, "telephone", *G711) for part in ("dev", "test"))
    heading("Models", "EER, %", "Impostors accepted, %", "True speakers accepted, %")
    row("as shipped", *percentages(test))
    for command in ("calibrate", "adapt"):
        run(EARMARK_MODEL, command, dev, "--output", work / command)
        row(f"after `{command}`", *percentages(test, "--models", work / command))


def kaldi_in_pieces(work):
    """Its back end needs several vectors of a speaker, so each recording is cut every 10 s."""
    model, folder = work / "kaldi-whole", work / "train-in-pieces"
    if (model / "plda").exists():
        return model
    folder.mkdir(exist_ok=True)
    for name, path in listed(wav_copy(work, "train", 1) / "wav.scp"):
        cutting = ["-f", "segment", "-segment_time", "10", folder / f"{name}-%03d.wav"]
        run("ffmpeg", "-nostdin", "-y", "-v", "error", "-i", path, *cutting)
    pieces = sorted(each for each in folder.glob("*.wav") if each.stat().st_size > 3 * 2 * RATE)
    (folder / "wav.scp").write_text("".join(f"{each.stem} {each}\n" for each in pieces))
    speakers = (f"{each.stem} {each.stem.split('-')[0]}\n" for each in pieces)
    (folder / "utt2spk").write_text("".join(speakers))
    run(*KALDI, "train", model, folder / "wav.scp", folder / "utt2spk", str(RATE), "128", "200")
    return model


def imported(work):
    """A system that Kaldi trained, in Kaldi and in Earmark"""
    system, model = kaldi_in_pieces(work), work / "imported.model"
    test = work / "test-with-trials"
    test.mkdir(exist_ok=True)
    shutil.copyfile(wav_copy(work, "test", 1) / "wav.scp", with_lists(test, "test") / "wav.scp")
    models = ["--models", model]
    run(EARMARK_MODEL, "import-kaldi", system, "--speech", SPEECH / "dev", "--output", model)

    run(*KALDI, "extract", system, test / "wav.scp", work / "theirs.ark")
    run("copy-vector", f"ark:{work}/theirs.ark", f"ark,t:{work}/theirs.txt")
    run(EARMARK_MODEL, "extract", test, *models, "--output", work / "ours.txt")
    ours, theirs = (
        np.array([line.split()[2:-1] for line in sorted(file.read_text().splitlines())], float)
        for file in (work / "ours.txt", work / "theirs.txt")
    )
    cosines = (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
    print(f"The lowest cosine of {len(cosines)} pairs of vectors is {cosines.min():.4f}.\n")

    noisy, learned = ["--noise", NOISE, "--snr", "5"], work / "crowd.noise"
    speech = ["--speech", SPEECH / "train"]
    run(EARMARK_MODEL, "learn-noise", NOISE, "--snr", "5", *speech, *models, "--output", learned)
    plain = [*models, "--compensation", "none"]
    heading("", "EER, %")
    vectors = [work / "theirs.ark"] * 2
    row("clean, Kaldi", float(run(*KALDI, "eer", system, *vectors, test / "trials")))
    for label, flags in {
        "clean, Earmark without compensation": plain,
        "a crowd at 5 dB, without compensation": [*plain, *noisy],
        "a crowd at 5 dB, as imported": [*models, *noisy],
        "a crowd at 5 dB, after `learn-noise`": [*models, *noisy, "--learned", learned],
    }.items():
        row(label, percentages(test, *flags)[0])


def growth(work):
    """Training a small recipe on the shared speech, and on ten copies of it as other speakers"""
    recordings = listed(wav_copy(work, "train", 1) / "wav.scp")
    speaker_of = dict(listed(SPEECH / "train/utt2spk"))
    (work / "small.txtpb").write_text(SMALL_RECIPE)
    heading("Copies", "Seconds", "MB")
    for copies in (1, 10):
        data = work / f"train-times-{copies}"
        data.mkdir(exist_ok=True)
        entries = [(i, name, path) for i in range(copies) for name, path in recordings]
        (data / "wav.scp").write_text("".join(f"{i}{name} {path}\n" for i, name, path in entries))
        speakers = (f"{i}{name} {i}{speaker_of[name]}\n" for i, name, _ in entries)
        (data / "utt2spk").write_text("".join(speakers))
        words = ["train", work / "small.txtpb", "--speech", data, "--output", work / "small"]
        row(copies, *time_and_memory(work, EARMARK_MODEL, *words))
