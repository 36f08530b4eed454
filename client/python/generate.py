"""Generates the package earmark.v1 from the API's .proto files whenever the client is built."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateMessages(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():
            return  # A source distribution, which has the messages and not the .proto files.
        protos = root.parents[1] / "proto"
        outputs = [f"--python_out={root}", f"--pyi_out={root}"]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={protos}", *outputs]
        subprocess.run([*protoc, *protos.glob("earmark/v1/*.proto")], check=True)
        (root / "earmark/v1/__init__.py").write_text('"""The messages of the API."""\n')
