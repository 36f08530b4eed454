"""Two replicas on PostgreSQL behind HAProxy, as deploy/compose has them."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import grpc

import earmark
from harness import ROOT, Server, address_of, reserve_port, run, wait_for


class Postgres:
    """A private one, on a socket in its own folder."""

    def __init__(self, folder):
        self._folder = folder
        self._programs = Path(run("pg_config", "--bindir", text=True).strip())
        self._as = {"cwd": folder}
        if os.getuid() == 0:  # It will not run as root.
            self._as["user"] = "postgres"
            shutil.chown(folder, "postgres")
        options = ["--no-sync", "--username=earmark", "--auth=trust", "--encoding=UTF8"]
        run(self._programs / "initdb", *options, "data", **self._as)
        self.url = f"postgresql://earmark@/postgres?host={folder}"

    def start(self):
        self._control("start", "--log=log", f"--options=-h '' -k {self._folder}")

    def crash(self):
        self._control("stop", "--mode=immediate")

    def pid(self):
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def query(self, sql):
        return run("psql", "--no-align", "--tuples-only", "-c", sql, self.url, text=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()

    def _control(self, *words):
        run(self._programs / "pg_ctl", "--pgdata=data", *words, **self._as)


def succeeds(call):
    try:
        return call()
    except earmark.Error as error:
        if error.code is not grpc.StatusCode.UNAVAILABLE:
            raise
        return None


@contextlib.contextmanager
def start_cluster(folder, secrets):
    with contextlib.ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres(data))
        flags = [*secrets.flags, "--store", postgres.url, "--shutdown-delay-seconds", "2"]
        health = {name: stack.enter_context(reserve_port()) for name in "ab"}
        replicas = [
            stack.enter_context(Server(folder / name, *flags, "--health-listen", address_of(port)))
            for name, port in health.items()
        ]

        address = address_of(stack.enter_context(reserve_port()))
        environment = {
            "SECRETS": secrets.folder,
            "LISTEN": address,
            "REPLICA_1": replicas[0].address,
            "REPLICA_2": replicas[1].address,
            "HEALTH_PORT_1": str(health["a"].getsockname()[1]),
            "HEALTH_PORT_2": str(health["b"].getsockname()[1]),
        }
        command = ["/usr/sbin/haproxy", "-db", "-f", ROOT / "deploy/compose/haproxy.cfg"]
        proxy = stack.enter_context(subprocess.Popen(command, env=environment))
        stack.callback(proxy.kill)
        client = stack.enter_context(secrets.client(address))
        wait_for(lambda: succeeds(client.get_server_info))
        yield SimpleNamespace(
            address=address, client=client, replicas=replicas, postgres=postgres, proxy=proxy
        )
