"""Prints docs/reference.md from the protos' comments.

buf build proto --path proto/earmark/v1 --exclude-imports --output - | python tools/describe_api.py
"""

import re
import sys
from collections.abc import Iterator

from google.protobuf import descriptor_pb2 as descriptors

Place = tuple[int, ...]  # Field numbers and indices, down from a file's descriptor.
Field = descriptors.FieldDescriptorProto

TITLE = """# API reference

Made from the comments in [proto/earmark/v1](../proto/earmark/v1). [The API](api.md) explains how
the calls work together, and lists the errors.
"""


def link(type_name: str) -> str:
    name = type_name.removeprefix(".earmark.v1.")
    return f"`{name[1:]}`" if name[0] == "." else f"[{name}](#{name.lower().replace('.', '')})"


def type_of(field: Field, message: descriptors.DescriptorProto) -> str:
    name = link(field.type_name) if field.type_name else Field.Type.Name(field.type)[5:].lower()
    if field.label == Field.LABEL_REPEATED:
        return f"repeated {name}"
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, as the one `{message.oneof_decl[field.oneof_index].name}`"
    return name


class Page:
    def __init__(self, file: descriptors.FileDescriptorProto) -> None:
        self._file = file
        self._comments = {
            tuple(each.path): re.sub(r"(?m)^ (buf:lint.*\n)?", "", each.leading_comments)
            + each.trailing_comments
            for each in file.source_code_info.location
        }

    def sections(self) -> Iterator[str]:
        for i, service in enumerate(self._file.service):
            yield f"## {service.name}\n\n{self._comments[6, i]}"
            for j, call in enumerate(service.method):
                request = "a stream of " * call.client_streaming + link(call.input_type)
                response = "a stream of " * call.server_streaming + link(call.output_type)
                yield f"### {call.name}\n\n{request} → {response}\n\n{self._comments[6, i, 2, j]}"
        yield f"## {self._file.name}\n"
        for i, message in enumerate(self._file.message_type):
            yield from self._message(message, message.name, (4, i))
        for i, enum in enumerate(self._file.enum_type):
            yield self._enum(enum, enum.name, (5, i))

    def _message(
        self, message: descriptors.DescriptorProto, name: str, place: Place
    ) -> Iterator[str]:
        rows = [f"`{field.name}` | {type_of(field, message)}" for field in message.field]
        yield self._section(name, place, ["Field", "Type"], rows)
        for i, nested in enumerate(message.nested_type):
            yield from self._message(nested, f"{name}.{nested.name}", (*place, 3, i))
        for i, enum in enumerate(message.enum_type):
            yield self._enum(enum, f"{name}.{enum.name}", (*place, 4, i))

    def _enum(self, enum: descriptors.EnumDescriptorProto, name: str, place: Place) -> str:
        return self._section(name, place, ["Value"], [f"`{value.name}`" for value in enum.value])

    def _section(self, name: str, place: Place, columns: list[str], rows: list[str]) -> str:
        table = f"| {' | '.join(columns)} | |\n{'|---' * len(columns)}|---|\n" if rows else ""
        for i, row in enumerate(rows):
            table += f"| {row} | {' '.join(self._comments[*place, 2, i].split())} |\n"
        return "\n".join(filter(None, [f"### {name}\n", self._comments[place], table]))


if __name__ == "__main__":
    files = descriptors.FileDescriptorSet.FromString(sys.stdin.buffer.read()).file
    pages = (Page(file) for file in sorted(files, key=lambda file: file.name))
    print(TITLE, *(section for page in pages for section in page.sections()), sep="\n", end="")
