"""The answers that decide something.

Every protobuf message is true, so `if client.verify(...)` on one would let everybody in. These are
true only if they accept.
"""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from earmark.v1 import earmark_pb2, trial_pb2
from earmark.v1.voiceprint_pb2 import Quality


class Decision(enum.Enum):
    ACCEPT = trial_pb2.Verdict.ACCEPT
    REJECT = trial_pb2.Verdict.REJECT
    INCONCLUSIVE = trial_pb2.Verdict.INCONCLUSIVE

    def __bool__(self) -> bool:
        return self is Decision.ACCEPT


@dataclass(frozen=True)
class _Outcome:
    decision: Decision
    reason: str
    """If inconclusive, why: a stable name for programs."""
    explanation: str
    """The same, for people."""
    quality: Quality
    compensation: trial_pb2.Compensation

    def __bool__(self) -> bool:
        return bool(self.decision)


@dataclass(frozen=True)
class Verdict(_Outcome):
    """The outcome of a trial. It is true only if the decision is ACCEPT."""

    score: float | None
    """The calibrated log-likelihood ratio, unless the trial is inconclusive."""
    threshold: float | None
    model: str

    @classmethod
    def of(cls, message: trial_pb2.Verdict) -> Self:
        return cls(
            Decision(message.decision),
            message.reason,
            message.explanation,
            message.quality,
            message.compensation,
            message.score if message.HasField("score") else None,
            message.threshold if message.HasField("threshold") else None,
            message.model,
        )


@dataclass(frozen=True)
class Identification(_Outcome):
    """Whose voice a probe is. It is true only if it is somebody's."""

    speaker_id: str | None
    candidates: Sequence[earmark_pb2.IdentifyResponse.Candidate]
    """The highest score first, whether or not it suffices."""
    compared_count: int
    skipped_count: int

    @classmethod
    def of(cls, message: earmark_pb2.IdentifyResponse) -> Self:
        return cls(
            Decision(message.decision),
            message.reason,
            message.explanation,
            message.quality,
            message.compensation,
            message.speaker_id or None,
            tuple(message.candidates),
            message.compared_count,
            message.skipped_count,
        )


@dataclass(frozen=True)
class Interim:
    """How a stream stands. It decides nothing."""

    audio_seconds: float
    quality: Quality
    score: float | None

    @classmethod
    def of(cls, message: earmark_pb2.StreamVerifyResponse) -> Self:
        interim = message.interim
        score = interim.score if interim.HasField("score") else None
        return cls(message.audio_seconds, interim.quality, score)
