#!/usr/bin/python3
"""Validate the model, or generate inputs for validation. `validate.py NAME --help` lists the options."""

import sys

from common.subcommands import run_subcommand

SUBCOMMANDS = {
    "h100": "compare cycle counts with an H100's, and update docs/validation.md",
    "chips": "compare the presets with published throughputs and latencies",
    "dram": "compare trilife-dram with recorded results of DRAMsim3 and Ramulator 2",
    "power": "compare the area and power estimates with real chips, and update docs/power.md",
    "board-power": "measure an NVIDIA GPU's board power while it runs scene files",
    "power-kernels": "write the kernels that calibrate the H100's energies",
    "opengl": "render scene files with an OpenGL driver",
    "programs": "record the real programs that were timed on an H100",
    "probe-scenes": "write the calibration scenes and kernels of the H100's presets",
    "dram-traces": "write the DRAM traces",
}

if __name__ == "__main__":
    sys.exit(run_subcommand("validation", SUBCOMMANDS))
