"""Runs the built programs, and parses the waveform files that they write."""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN_DIRECTORY = Path(os.environ.get("TRILIFE_PROGRAM", ROOT / "build/bin/trilife")).resolve().parent
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")

# This scene has two draws per frame. The pixel shader of the second draw diverges.
SCENE = """
target: {width: 96, height: 64}
meshes: {grid: {grid: [6, 6]}}
textures: {noise: {width: 2, height: 1, texels: [0.25, 0.75]}}
programs:
  plain:
    vertex: &vertex |
      #version 330 core
      in vec2 position;
      void main() { gl_Position = vec4(position, 0, 1); }
    fragment: |
      #version 330 core
      out vec4 color;
      void main() { color = vec4(0.5); }
  looping:
    vertex: *vertex
    fragment: |
      #version 330 core
      uniform sampler2D noise;
      out vec4 color;
      void main() {
          color = vec4(0);
          for (int i = 0; i < (int(gl_FragCoord.x) & 3); ++i) color += textureLod(noise, color.xy, 0.0);
      }
commands:
  - clear: {color: [0, 0, 0, 1], depth: 1}
  - draw: {program: plain, mesh: grid, depth: {test: less, write: true}}
  - draw: {program: looping, mesh: grid, textures: {noise: noise}}
"""


def run_program(*command, expected_status=0, **options):
    """Runs `command`, checks its exit status, and returns its standard output and standard error.

    The executable is looked up in `BIN_DIRECTORY` first, and then in PATH.
    """
    built_path = BIN_DIRECTORY / command[0]
    command = [built_path if built_path.exists() else command[0], *command[1:]]
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert process.returncode == expected_status, process.stdout + process.stderr
    return process.stdout + process.stderr


class VcdFile:
    """Parses a VCD file, and asserts that it follows the grammar of IEEE 1364-2005, section 18.2.

    If `allow_strings` is true, GTKWave's string variables are also accepted.
    """

    def __init__(self, text, allow_strings=True):
        assert text.endswith("\n")
        self.widths = {}  # Maps each signal name to its width in bits, or to 0 for a string.
        self.changes = defaultdict(list)  # Maps each signal name to its (time, value) pairs.
        self.times = []
        self._names_by_code = {}
        tokens = iter(text.split())
        self._read_declarations(tokens, allow_strings)
        self._read_changes(tokens)

    def _read_declarations(self, tokens, allow_strings):
        scopes = []
        for keyword in tokens:
            words = list(iter(tokens.__next__, "$end"))
            if keyword == "$scope":
                assert words[0] == "module" and IDENTIFIER.fullmatch(words[1])
                scopes.append(words[1])
            elif keyword == "$upscope":
                scopes.pop()
            elif keyword == "$var":
                variable_type, width, code, name, *bit_range = words
                assert variable_type == "wire" or (allow_strings and variable_type == "string")
                assert IDENTIFIER.fullmatch(name) and bit_range in ([], [f"[{int(width) - 1}:0]"])
                name = ".".join([*scopes, name])
                assert code not in self._names_by_code and name not in self.widths
                self._names_by_code[code] = name
                self.widths[name] = int(width) if variable_type == "wire" else 0
            elif keyword == "$enddefinitions":
                assert not scopes
                return
            else:
                assert keyword in ("$comment", "$date", "$version", "$timescale")
        raise AssertionError("$enddefinitions is missing")

    def _read_changes(self, tokens):
        for token in tokens:
            if token[0] == "#":
                assert not self.times or int(token[1:]) > self.times[-1]
                self.times.append(int(token[1:]))
            elif token == "$end":
                assert self.changes.keys() == self.widths.keys()
            elif token == "$comment":
                list(iter(tokens.__next__, "$end"))
            elif token != "$dumpvars":
                is_scalar = token[0] in "01"
                name = self._names_by_code[token[1:] if is_scalar else next(tokens)]
                value = token[0] if is_scalar else token[1:]
                if token[0] == "s":
                    assert self.widths[name] == 0
                else:
                    assert (is_scalar or token[0] == "b") and len(value) <= self.widths[name]
                    value = int(value, 2)
                self.changes[name].append((self.times[-1], value))

    def get_values(self, name):
        return [value for _, value in self.changes[name]]

    def find_first_time(self, name, value):
        return next(time for time, actual in self.changes[name] if actual == value)

    def get_time_at_value(self, name, value, end):
        changes = [change for change in self.changes[name] if change[0] < end]
        end_times = [time for time, _ in changes[1:]] + [end]
        return sum(
            end_time - time
            for (time, actual), end_time in zip(changes, end_times, strict=True)
            if actual == value
        )

    def get_gtkwave_names(self):
        return [name + (f"[{width - 1}:0]" if width > 1 else "") for name, width in self.widths.items()]


def read_vcd(path, **options):
    return VcdFile(path.read_text(), **options)


def read_gtkw_signals(path):
    return [line.split()[-1] for line in path.read_text().splitlines() if line.startswith("+")]
