"""The client of an Earmark server, which says whether a recording is a given person's voice.

import earmark

with earmark.Client("127.0.0.1:50051") as client:
    client.enroll("alice", "first.wav", "second.m4a")
    if client.verify("alice", "call.mp3"):
        print("It is Alice.")
"""

from earmark._aio import AsyncClient
from earmark._blocking import Client
from earmark._connection import Tls
from earmark._errors import Error
from earmark._inputs import Sound, Voice, audio, vector
from earmark._results import Decision, Identification, Interim, Verdict
from earmark.v1.voiceprint_pb2 import Voiceprint

__all__ = [
    "AsyncClient",
    "Client",
    "Decision",
    "Error",
    "Identification",
    "Interim",
    "Sound",
    "Tls",
    "Verdict",
    "Voice",
    "Voiceprint",
    "audio",
    "vector",
]
