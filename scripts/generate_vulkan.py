#!/usr/bin/python3
"""Generates the Vulkan driver's call structs, type tables, entry points and dispatchers from vk.xml."""

import argparse
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, parse

# The simulator has one device and one queue, and ignores allocation callbacks.
UNSENT_TYPES = {"VkDevice", "VkQueue", "VkAllocationCallbacks"}
NAMESPACE = "trilife::vulkan"


@dataclass
class Member:
    """A member of a struct, or a parameter of a command."""

    name: str
    type_name: str
    declaration: str
    length: str | None
    is_optional: bool
    structure_type: str | None

    @staticmethod
    def from_element(element: Element) -> "Member":
        parts = [element.text or ""]
        for child in element:
            parts += ["" if child.tag == "comment" else child.text or "", child.tail or ""]
        return Member(
            element.findtext("name", ""),
            element.findtext("type", ""),
            " ".join("".join(parts).split()),
            element.get("altlen") or element.get("len"),
            element.get("optional", "").startswith("true") or "noautovalidity" in element.attrib,
            element.get("values"),
        )

    @property
    def is_pointer(self) -> bool:
        return "*" in self.declaration


@dataclass
class Command:
    name: str
    result_type: str
    parameters: list[Member]

    @staticmethod
    def from_element(element: Element) -> "Command":
        parameters = [Member.from_element(parameter) for parameter in element.findall("param")]
        return Command(element.findtext("proto/name", ""), element.findtext("proto/type", "void"), parameters)

    @property
    def call_name(self) -> str:
        return re.sub("^vk|EXT$|KHR$", "", self.name)

    @property
    def is_recorded(self) -> bool:
        return self.name.startswith("vkCmd")

    @property
    def sent_parameters(self) -> list[Member]:
        return [
            parameter
            for parameter in self.parameters[self.is_recorded :]
            if parameter.type_name not in UNSENT_TYPES
        ]

    @property
    def signature(self) -> str:
        declarations = ", ".join(f"[[maybe_unused]] {parameter.declaration}" for parameter in self.parameters)
        return f"{self.result_type} {self.name}({declarations})"


class Registry:
    """The part of vk.xml that protocol.xml selects."""

    def __init__(self, registry: Element, protocol: Element) -> None:
        def read_names(tag: str) -> list[str]:
            return protocol.findtext(tag, "").split()

        self.extensions = [
            e for e in registry.findall("extensions/extension") if e.get("name") in read_names("extensions")
        ]
        features = [
            feature
            for feature in registry.findall("feature")
            if feature.get("name") in read_names("versions")
        ]
        selected = {*read_names("versions"), *read_names("extensions")}
        requirements = [
            requirement
            for parent in features + self.extensions
            for requirement in parent.findall("require")
            if {requirement.get("extension"), requirement.get("feature")} <= selected | {None}
        ]
        aliases = {
            e.attrib["name"]: e.attrib["alias"]
            for e in registry.iter()
            if {"name", "alias"} <= e.attrib.keys()
        }

        def resolve_names(tag: str) -> dict[str, str]:
            names = (
                element.attrib["name"] for requirement in requirements for element in requirement.findall(tag)
            )
            return {name: aliases.get(name, name) for name in names if name not in read_names("omitted")}

        self.entry_points = resolve_names("command")
        all_commands = (Command.from_element(element) for element in registry.findall("commands/command"))
        self.commands = [command for command in all_commands if command.name in self.entry_points.values()]
        handwritten_names = read_names("sent") + read_names("expanded")
        self.generated = [
            command
            for command in self.commands
            if (command.is_recorded and command.name not in handwritten_names)
            or command.name in read_names("forwarded")
        ]
        self.calls = self.generated + [
            command for command in self.commands if command.name in read_names("sent")
        ]
        self.calls += [Command.from_element(element) for element in protocol.findall("command")]

        structs = [e for e in registry.findall("types/type[@category='struct']") if "alias" not in e.attrib]
        self.structs = {
            e.attrib["name"]: [Member.from_element(m) for m in e.findall("member")] for e in structs
        }
        self.handle_types = {e.findtext("name") for e in registry.findall("types/type[@category='handle']")}
        selected_types = set(resolve_names("type").values())
        self.extended_structs = {
            e.attrib["name"]: e.get("structextends", "").split(",")
            for e in structs
            if e.get("name") in selected_types
        }
        self.conditions = {
            element.attrib["member"]: element.text for element in protocol.findall("condition")
        }


class TypeTables:
    """Collects the definitions of the `Type` of each call, and of all structs that they can refer to."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.definitions: dict[str, str] = {}
        self.chained_structs: list[str] = []

    def add_type(self, name: str, members: list[Member]) -> str:
        variable = name.replace("calls::", "") + "_type"
        if variable in self.definitions:
            return variable
        # Pointers come last, so that the decoder knows their lengths.
        ordered = sorted((m for m in members if m.name != "sType"), key=lambda member: member.is_pointer)
        fields = "".join(f"    {self.format_field(name, member, members)},\n" for member in ordered)
        structure_type = next(
            (member.structure_type for member in members if member.name == "sType"), "no_structure_type"
        )
        self.definitions[variable] = (
            f"const std::array<Field, {len(ordered)}> {variable}_fields{{{{\n{fields}}}}};\n"
            f"extern const Type {variable}{{sizeof({name}), {structure_type}, {variable}_fields}};\n"
        )
        for extension, bases in self.registry.extended_structs.items():
            if name in bases and extension not in self.chained_structs:
                self.chained_structs.append(extension)
                self.add_type(extension, self.registry.structs[extension])
        return variable

    def format_field(self, owner: str, member: Member, members: list[Member]) -> str:
        def format_lambda(result_type: str, expression: str) -> str:
            cast = f"[[maybe_unused]] const auto& s = *static_cast<const {owner}*>(owner);"
            return f"[](const void* owner) -> {result_type} {{ {cast} return {expression}; }}"

        kinds = {"VkCommandBuffer": "CommandBuffer", "char": "String" if member.is_pointer else "Bytes"}
        kind = "Chain" if member.name == "pNext" else kinds.get(member.type_name, "Bytes")
        element_bytes = "1" if member.type_name == "void" else f"sizeof({member.type_name})"
        values = {"offset": f"offsetof({owner}, {member.name})", "element_bytes": element_bytes}
        if member.type_name in self.registry.structs:
            kind = "Struct"
            values["type"] = "&" + self.add_type(member.type_name, self.registry.structs[member.type_name])
        if not member.is_pointer:
            values["array_size"] = f"sizeof({owner}::{member.name}) / ({element_bytes})"
        elif kind not in {"Chain", "String"}:
            names = "|".join(other.name for other in members)
            values["get_length"] = format_lambda(
                "std::size_t", re.sub(rf"(?<!>)\b({names})\b", r"s.\1", member.length or "1")
            )
        if condition := self.registry.conditions.get(f"{owner}.{member.name}"):
            values["is_used"] = format_lambda("bool", condition)
        values["is_optional"] = str(member.is_optional).lower()
        if kind == "Bytes" and member.type_name in self.registry.handle_types:
            is_output = member.is_pointer and not member.declaration.startswith("const ")
            values["handle_use"] = f"Field::HandleUse::{'Output' if is_output else 'Input'}"
        return (
            f"{{.kind = Field::Kind::{kind}, "
            + ", ".join(f".{key} = {value}" for key, value in values.items())
            + "}"
        )


def format_file(includes: Iterable[str], lines: Iterable[str], *, is_header: bool = False) -> str:
    preamble = ["#pragma once"] * is_header + [f'#include "driver/vulkan/{include}"' for include in includes]
    body = ["// NOLINTBEGIN", f"namespace {NAMESPACE} {{", *lines, "}", "// NOLINTEND\n"]
    return "\n".join(["// Generated from vk.xml.", *preamble, *body])


def generate_calls(registry: Registry) -> str:
    lines = []
    for call in registry.calls:
        name = call.call_name
        members = "".join(
            (parameter.declaration if parameter.is_pointer else parameter.declaration.removeprefix("const "))
            + "; "
            for parameter in call.sent_parameters
        )
        identity = f'id = {zlib.crc32(name.encode())}; static constexpr const char* call_name = "{call.name}"'
        lines.append(
            f"extern const Type {name}_type; "
            f"namespace calls {{ struct {name} {{ static constexpr std::uint32_t {identity}; "
            f"static constexpr const Type* type_table = &{name}_type; {members}}}; }}"
        )
    return format_file(["protocol/codec.h"], lines, is_header=True)


def generate_types(registry: Registry) -> str:
    tables = TypeTables(registry)
    for call in registry.calls:
        tables.add_type(f"calls::{call.call_name}", call.sent_parameters)
    chained = ", ".join(f"&{name}_type" for name in tables.chained_structs)
    lines = [
        *tables.definitions.values(),
        "std::span<const Type* const> get_chained_types() {",
        f"static const std::array types{{{chained}}}; return types; }}",
    ]
    return format_file(["generated/calls.h"], lines)


def generate_entry_point(command: Command) -> str:
    arguments = ", ".join(
        f"{{{', '.join(f'{parameter.name}[{i}]' for i in range(int(size[1])))}}}"
        if (size := re.search(r"\[(\d+)]", parameter.declaration))
        else parameter.name
        for parameter in command.sent_parameters
    )
    call = f"calls::{command.call_name}{{{arguments}}}"
    body = f"record_call(commandBuffer, {call});" if command.is_recorded else f"send_call({call});"
    if command.name.startswith("vkCreate"):
        body = f"assign_handle({command.parameters[-1].name}); {body}"
    if command.result_type != "void":
        body += " return get_device_status();"
    return f"{command.signature} {{ {body} }}"


def generate_entry_points(registry: Registry) -> str:
    def format_extensions(kind: str) -> str:
        items = (e for e in registry.extensions if e.get("type") == kind)
        rows = ", ".join(f'{{"{e.get("name")}", {e.findall("require/enum")[0].get("value")}}}' for e in items)
        return (
            f"std::span<const VkExtensionProperties> get_{kind}_extensions() "
            f"{{ static const VkExtensionProperties rows[]{{{rows}}}; return rows; }}"
        )

    def is_device_level(name: str) -> str:
        first_type = (
            next(command for command in registry.commands if command.name == name).parameters[0].type_name
        )
        return str(first_type in {"VkDevice", "VkQueue", "VkCommandBuffer"}).lower()

    rows = ",\n".join(
        f'{{"{name}", reinterpret_cast<PFN_vkVoidFunction>({target}), {is_device_level(target)}}}'
        for name, target in sorted(registry.entry_points.items())
    )
    lines = [
        *map(generate_entry_point, registry.generated),
        format_extensions("instance"),
        format_extensions("device"),
        "std::span<const EntryPoint> get_entry_points() {",
        f"static const EntryPoint rows[]{{{rows}}}; return rows; }}",
    ]
    return format_file(["icd/entry_points.h", "icd/command_buffer.h", "icd/connection.h"], lines)


def generate_handlers(registry: Registry) -> tuple[str, str]:
    """Returns the declarations of the server's handlers, and the functions that dispatch to them."""
    declarations, definitions = ["struct Server;", "struct Recorder;"], []
    for context, is_recorded in [("Server", False), ("Recorder", True)]:
        names = [call.call_name for call in registry.calls if call.is_recorded == is_recorded]
        declarations += [
            f"void execute_call({context}& {context.lower()}, const calls::{name}& call);" for name in names
        ]
        definitions += [
            f"void dispatch_call({context}& context, const EncodedCall& call) {{ switch (call.id) {{",
            *(
                f"case calls::{name}::id: return decode_and_execute<calls::{name}>(context, call);"
                for name in names
            ),
            "default: throw_unknown_call(call); } }",
        ]
    return format_file(["generated/calls.h"], declarations, is_header=True), format_file(
        ["server/dispatch.h"], definitions
    )


def format_native_call(call: Command) -> str:
    omitted_arguments = {"VkDevice": "target.device", "VkQueue": "target.queue"}
    arguments = [
        f"call.{p.name}" if p in call.sent_parameters else omitted_arguments.get(p.type_name, "nullptr")
        for p in call.parameters
    ]
    if call.is_recorded:
        arguments[0] = "target.command_buffer"
    call_type = f"calls::{call.call_name}"
    expression = f"reinterpret_cast<PFN_{call.name}>(function)({', '.join(arguments)})"
    invoke = (
        "[](PFN_vkVoidFunction function, const NativeTarget& target, const void* arguments) { "
        f"[[maybe_unused]] const auto& call = *static_cast<const {call_type}*>(arguments); "
        f"return {expression}{', VK_SUCCESS' * (call.result_type == 'void')}; }}"
    )
    is_native = call.name.startswith("vk")
    return (
        f'{{{call_type}::id, "{call.name}", {call_type}::type_table, {invoke if is_native else "nullptr"}}}'
    )


def generate_native_calls(registry: Registry) -> str:
    def format_table(element_type: str, function: str, rows: Iterable[str]) -> str:
        table = f"static {element_type} rows[]{{" + ",\n".join(rows) + "};"
        return f"std::span<{element_type}> {function}() {{ {table} return rows; }}"

    extensions = (f'"{e.get("name")}"' for e in registry.extensions if e.get("type") == "device")
    features = (
        f"{{sizeof({name}), {registry.structs[name][0].structure_type}}}"
        for name, bases in registry.extended_structs.items()
        if "VkPhysicalDeviceFeatures2" in bases
    )
    lines = [
        format_table("const NativeCall", "get_native_calls", map(format_native_call, registry.calls)),
        format_table("const char* const", "get_device_extension_names", extensions),
        format_table("const Type", "get_feature_types", features),
    ]
    return format_file(["protocol/native_calls.h", "generated/calls.h"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("registry", "protocol", "output_directory"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    registry = Registry(parse(arguments.registry).getroot(), parse(arguments.protocol).getroot())
    handlers, dispatch = generate_handlers(registry)
    prototypes = (f"{command.signature};" for command in registry.commands)
    files = {
        "calls.h": generate_calls(registry),
        "types.cpp": generate_types(registry),
        "prototypes.h": format_file(["icd/vulkan_headers.h"], prototypes, is_header=True),
        "entry_points.cpp": generate_entry_points(registry),
        "handlers.h": handlers,
        "dispatch.cpp": dispatch,
        "native_calls.cpp": generate_native_calls(registry),
    }
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (arguments.output_directory / name).write_text(text)


if __name__ == "__main__":
    main()
