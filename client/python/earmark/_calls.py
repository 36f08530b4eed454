"""What each method sends and returns, written once for the blocking and the asyncio client."""

import inspect
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack, get_args

from google.protobuf.message import Message

from earmark._inputs import Contents, Voice, read, to_input
from earmark._results import Identification, Verdict
from earmark.v1 import earmark_pb2 as api
from earmark.v1 import trial_pb2
from earmark.v1.voiceprint_pb2 import Voiceprint

Item = TypeVar("Item")
Method = TypeVar("Method", bound=Callable[..., object])
Result_co = TypeVar("Result_co", covariant=True)


@dataclass(frozen=True)
class Call(Generic[Result_co]):
    method: str
    request: Message
    parse: Callable[[bytes], Result_co]


def documented_as(prepare: Callable[..., Call[object]], method: Method) -> Method:
    """Has `help` show a client's method with the arguments and text of its function here."""
    signature = inspect.signature(prepare)
    self = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    (result,) = get_args(signature.return_annotation)
    vars(method)["__signature__"] = signature.replace(
        parameters=[self, *signature.parameters.values()], return_annotation=result
    )
    method.__name__, method.__doc__ = prepare.__name__, prepare.__doc__
    return method


class Options(TypedDict, total=False):
    """How to run a trial: the fields of TrialOptions in trial.proto. Each has a safe default."""

    false_accept_rate: float
    model: str
    compensation: Literal["none", "kabsch", "imap", "imap-kabsch", "pmc", "pmc-imap-kabsch"]
    iterations: int
    noise_model: str


def to_options(options: Options) -> trial_pb2.TrialOptions:
    fields: dict[str, Any] = dict(options)
    if "compensation" in options:
        fields["compensation"] = options["compensation"].upper().replace("-", "_")
    return trial_pb2.TrialOptions(**fields)


def to_claim(claim: str | Voiceprint) -> dict[str, Any]:
    return {"voiceprint" if isinstance(claim, Voiceprint) else "speaker_id": claim}


def enroll(
    speaker_id: str,
    *voices: Voice,
    model: str | None = None,
    replace: bool = False,
    request_id: str | None = None,
) -> Call[api.EnrollResponse]:
    """Adds recordings to a speaker, or puts them in place of the speaker's others: all, or none.

    Give a `request_id` to make the call safe to repeat from your own code too.
    """
    request = api.EnrollRequest(
        speaker_id=speaker_id,
        inputs=map(to_input, voices),
        model=model,
        replace=replace,
        request_id=request_id or str(uuid.uuid4()),
    )
    return Call("Enroll", request, api.EnrollResponse.FromString)


def verify(claim: str | Voiceprint, probe: Voice, **options: Unpack[Options]) -> Call[Verdict]:
    """Whether the probe is the voice of the speaker with this id, or of this voiceprint."""
    request = api.VerifyRequest(
        **to_claim(claim), probe=to_input(probe), options=to_options(options)
    )
    return Call("Verify", request, _parse_verdict)


def compare(enrolment: Voice, probe: Voice, **options: Unpack[Options]) -> Call[Verdict]:
    """Whether two inputs are the same voice. Nothing is stored."""
    request = api.CompareRequest(
        enrolment=to_input(enrolment), probe=to_input(probe), options=to_options(options)
    )
    return Call("Compare", request, _parse_verdict)


def extract(*voices: Voice, model: str | None = None) -> Call[Voiceprint]:
    """A voiceprint of one person, for the caller to keep. Nothing is stored."""
    request = api.ExtractRequest(inputs=map(to_input, voices), model=model)
    return Call("Extract", request, lambda data: api.ExtractResponse.FromString(data).voiceprint)


def batch_score(
    enrolments: Iterable[Voice], probes: Iterable[Voice], **options: Unpack[Options]
) -> Call[api.BatchScoreResponse]:
    """Scores every enrolment against every probe, an enrolment's scores side by side."""
    request = api.BatchScoreRequest(
        enrolments=map(to_input, _several("enrolments", enrolments)),
        probes=map(to_input, _several("probes", probes)),
        options=to_options(options),
    )
    return Call("BatchScore", request, api.BatchScoreResponse.FromString)


def identify(
    probe: Voice,
    *,
    speaker_ids: Iterable[str] | None = None,
    max_candidates: int | None = None,
    **options: Unpack[Options],
) -> Call[Identification]:
    """Whose voice the probe is, if anyone's, among the given speakers or else among all."""
    request = api.IdentifyRequest(
        probe=to_input(probe), max_candidates=max_candidates, options=to_options(options)
    )
    if speaker_ids is not None:
        request.speaker_ids.extend(_several("speaker_ids", speaker_ids))
        if not request.speaker_ids:  # The server would take that for everybody.
            raise ValueError("speaker_ids is empty; leave it out to choose among all speakers")
    return Call(
        "Identify", request, lambda data: Identification.of(api.IdentifyResponse.FromString(data))
    )


def get_speaker(speaker_id: str) -> Call[api.Speaker]:
    """Describes a speaker, without the voiceprint."""
    return Call("GetSpeaker", api.GetSpeakerRequest(speaker_id=speaker_id), api.Speaker.FromString)


def list_page(token: str, size: int | None) -> Call[api.ListSpeakersResponse]:
    request = api.ListSpeakersRequest(page_token=token, page_size=size)
    return Call("ListSpeakers", request, api.ListSpeakersResponse.FromString)


def export_page(token: str, size: int | None) -> Call[api.ExportSpeakersResponse]:
    request = api.ExportSpeakersRequest(page_token=token, page_size=size)
    return Call("ExportSpeakers", request, api.ExportSpeakersResponse.FromString)


Pager = Callable[[str, int | None], Call[api.ListSpeakersResponse | api.ExportSpeakersResponse]]


def import_speakers(
    speakers: Iterable[api.Speaker], *, replace: bool = False
) -> Call[api.ImportSpeakersResponse]:
    """Stores up to 1,000 speakers that were exported: all of them, or none."""
    request = api.ImportSpeakersRequest(speakers=speakers, replace=replace)
    return Call("ImportSpeakers", request, api.ImportSpeakersResponse.FromString)


def delete_speaker(speaker_id: str) -> Call[None]:
    """Erases a speaker."""
    return Call("DeleteSpeaker", api.DeleteSpeakerRequest(speaker_id=speaker_id), lambda _: None)


def unlock_speaker(speaker_id: str) -> Call[api.Speaker]:
    """Forgives all failed attempts against a speaker."""
    request = api.UnlockSpeakerRequest(speaker_id=speaker_id)
    return Call("UnlockSpeaker", request, api.Speaker.FromString)


def list_noise_models() -> Call[list[api.NoiseModel]]:
    """The noise models that ship with the server's models, and those that were added."""
    return Call(
        "ListNoiseModels",
        api.ListNoiseModelsRequest(),
        lambda data: list(api.ListNoiseModelsResponse.FromString(data).noise_models),
    )


def create_noise_model(file: Contents, *, name: str | None = None) -> Call[api.NoiseModel]:
    """Stores a file from `earmark-model learn-noise`, under the name in it or another."""
    request = api.CreateNoiseModelRequest(content=read(file), name=name)
    return Call("CreateNoiseModel", request, api.NoiseModel.FromString)


def delete_noise_model(name: str) -> Call[None]:
    """Deletes a noise model that was added."""
    return Call("DeleteNoiseModel", api.DeleteNoiseModelRequest(name=name), lambda _: None)


def get_server_info() -> Call[api.ServerInfo]:
    """Describes the server's models and limits."""
    return Call("GetServerInfo", api.GetServerInfoRequest(), api.ServerInfo.FromString)


def _parse_verdict(data: bytes) -> Verdict:
    return Verdict.of(trial_pb2.Verdict.FromString(data))


def _several(name: str, items: Iterable[Item]) -> Iterable[Item]:
    if isinstance(items, str | bytes):  # It would be taken letter by letter.
        raise TypeError(f"{name} must be a list, not {type(items).__name__}")
    return items
