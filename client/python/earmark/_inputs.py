"""From what callers have to what the API takes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, TypeAlias

from earmark.v1.trial_pb2 import Audio, BareVector, Input, RawFormat
from earmark.v1.voiceprint_pb2 import Voiceprint

if TYPE_CHECKING:
    from numpy.typing import NDArray

Contents: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview
"""The path of a file, or its bytes."""

Sound: TypeAlias = "Contents | tuple[NDArray[Any], int] | Audio"
"""An audio file, an array with its sample rate in Hz, or what `audio` returns."""

Voice: TypeAlias = "Sound | BareVector | Voiceprint"
"""A sample of one person's voice."""


def audio(
    source: "Contents | NDArray[Any]",
    *,
    encoding: Literal["pcm_s16le", "pcm_f32le", "ulaw", "alaw", "g722"] | None = None,
    sample_rate_hz: int | None = None,
    channels: int | None = None,
    channel: int | None = None,
) -> Audio:
    """A recording, with what it cannot say for itself.

    Args:
        source: A path, bytes, or an array of [samples] or [samples, channels]. Full scale is the
            range of an array's integer type, or 1 for floats.
        encoding: That of bytes without a header.
        sample_rate_hz: That of an array, or of bytes without a header.
        channels: How many are interleaved in bytes without a header. 1 by default.
        channel: The one to use, counted from 1. Needed only when they differ in content.
    """
    if isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
        content = read(source)
    elif not hasattr(source, "dtype"):
        raise TypeError(f"audio is a path, bytes or a NumPy array, not {type(source).__name__}")
    elif encoding is not None or channels is not None:
        raise ValueError("an array states its own encoding and channels")
    else:
        channels = _count_channels(source)
        content, encoding = _encode(source)

    if encoding is None and sample_rate_hz is None and channels is None:
        return Audio(content=content, channel=channel)
    if encoding is None:
        raise ValueError("bytes without a header need an encoding; a file's need no rate")
    if sample_rate_hz is None:
        raise ValueError("samples need a rate: pass (array, rate), or audio(..., sample_rate_hz=)")
    raw = RawFormat(encoding=encoding.upper(), sample_rate_hz=sample_rate_hz, channels=channels)
    return Audio(content=content, raw_format=raw, channel=channel)


def vector(
    values: Iterable[SupportsFloat],
    *,
    model: str | None = None,
    extractor_fingerprint: str | None = None,
    speech_seconds: float | None = None,
    snr_db: float | None = None,
) -> BareVector:
    """A raw i-vector. What is not stated of its audio is taken to be at its least favourable."""
    return BareVector(
        values=map(float, values),
        model=model,
        extractor_fingerprint=extractor_fingerprint,
        speech_seconds=speech_seconds,
        snr_db=snr_db,
    )


def read(contents: Contents) -> bytes:
    if isinstance(contents, str | os.PathLike):
        return Path(contents).read_bytes()
    return bytes(contents)


def to_audio(sound: Sound) -> Audio:
    if isinstance(sound, Audio):
        return sound
    if isinstance(sound, tuple):
        return audio(sound[0], sample_rate_hz=sound[1])
    return audio(sound)


def to_input(voice: Voice) -> Input:
    if isinstance(voice, Voiceprint):
        return Input(voiceprint=voice)
    if isinstance(voice, BareVector):
        return Input(vector=voice)
    return Input(audio=to_audio(voice))


def _count_channels(array: "NDArray[Any]") -> int:
    if array.ndim not in (1, 2):
        raise ValueError(f"the array's shape is {array.shape}; it must be [samples, channels]")
    return 1 if array.ndim == 1 else int(array.shape[1])


def _encode(array: "NDArray[Any]") -> tuple[bytes, Literal["pcm_s16le", "pcm_f32le"]]:
    match array.dtype.name:
        case "int16":
            return array.astype("<i2").tobytes(), "pcm_s16le"
        case "float16" | "float32" | "float64":
            scaled = array
        case "int32":
            scaled = array / 2**31
        case "uint8":
            scaled = array / 2**7 - 1
        case other:
            raise TypeError(f"the array holds {other}; samples are floats, int16, int32 or uint8")
    return scaled.astype("<f4").tobytes(), "pcm_f32le"
