"""Real speech, and real programs on loopback."""

import functools
import io
import json
import os
import signal
import socket
import subprocess
import time
import wave
from pathlib import Path

import numpy as np

import earmark

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_FOLDER", ROOT / "build"))
RATE = 16_000
JUNE, CARLO = "fr_CA_f_June", "it_IT_m_Carlo"


def run(*command, **options):
    """Returns its standard output. It must succeed."""
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout


@functools.cache
def speech(voice, seconds, take=0):
    """Joined prompts as 16-bit samples. Takes 0 to 3 share none."""
    prompts = sorted(Path("/usr/share/asterisk/sounds", voice).glob("vm-*.g722"))[take::4]
    joined = b"".join(prompt.read_bytes() for prompt in prompts)
    decode = "ffmpeg -v error -f g722 -i - -f s16le -"
    return np.resize(np.frombuffer(run(*decode.split(), input=joined), "<i2"), int(seconds * RATE))


def in_hiss(samples):
    """At an SNR of 6 dB."""
    hiss = np.random.default_rng(0).normal(0, samples.std() / 2, len(samples))
    return ((samples + hiss) / 2).astype("<i2")


def wav(samples):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up on {condition}"
        time.sleep(0.02)
    return result


def reserve_port():
    """A socket that keeps a port from other tests, but not from a server, which reuses it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


def address_of(holder):
    return "{}:{}".format(*holder.getsockname())


class Server:
    """It keeps its address and its store when it is started again."""

    def __init__(self, folder, *flags, programs=BUILD / "bin", launcher=()):
        folder.mkdir(exist_ok=True)
        self._port = reserve_port()
        self.address = address_of(self._port)
        self.log_file = folder / "log"
        self._command = [*launcher, programs / "earmark-server", "--listen", self.address, *flags]
        self._environment = {"EARMARK_STORE": folder / "speakers.db"}
        self.start()

    def start(self):
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(self._command, stderr=log, env=self._environment)
        wait_for(
            lambda: "listening on" in self.log_file.read_text() or self.process.poll() is not None
        )
        assert self.process.poll() is None, self.log_file.read_text()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        assert self.process.wait() == (-how if how == signal.SIGKILL else 0), (
            self.log_file.read_text()
        )

    def log(self):
        return [json.loads(line) for line in self.log_file.read_text().split("\n")[:-1]]

    def answered(self, method):
        return sum(line.get("method") == method and line["code"] == "OK" for line in self.log())

    def memory(self, kind):
        """In bytes. The kind is a name in /proc/PID/status, such as VmRSS."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.partition(f"{kind}:")[2].split()[0])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._port.close()
        if self.process.returncode is None:
            self.stop()


class Secrets:
    """What deploy/make-secrets makes, with a key for each role."""

    def __init__(self, folder):
        run(ROOT / "deploy/make-secrets", folder)
        self.folder = folder / "server"
        self.ca = self.folder / "ca.crt"
        keys = self.folder / "keys.txt"
        add_key = [BUILD / "bin/earmark-server", "add-key", "--keys", keys]
        self.keys = {
            role: run(*add_key, role, "--role", role, text=True).strip()
            for role in ("verify", "enroll", "admin")
        }
        certificate, key = self.folder / "tls.crt", self.folder / "tls.key"
        self.flags = ["--keys", keys, "--tls-cert", certificate, "--tls-key", key]

    def client(self, address, role="admin"):
        return earmark.Client(address, api_key=self.keys[role], tls=earmark.Tls(self.ca))

    def environment(self, role="admin"):
        return {"EARMARK_TLS_CA": self.ca, "EARMARK_API_KEY": self.keys[role]}


class Load:
    """`earmark load`, which stops by itself."""

    def __init__(self, address, *arguments, environment=None):
        command = [BUILD / "bin/earmark", "--server", address, "--json", "load", *arguments]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdout=pipe, stderr=pipe, text=True, env=environment or {}
        )

    def result(self):
        out, err = self.process.communicate()
        assert self.process.returncode == 0, err
        return json.loads(out)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.result()

    def failure(self):
        _, err = self.process.communicate()
        assert self.process.returncode == 2
        return err

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
