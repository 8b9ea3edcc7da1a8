"""Record the real programs whose frames were timed on an H100, for `trilife-replay`.

`scripts/setup.sh --validation` installs them.
"""

import argparse
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from trilife.installation import get_program_path

# glmark2 animates by the wall clock, so the clock is stopped to make its frames reproducible.
GLMARK2 = "faketime -f '2020-01-01 00:00:00' glmark2 --size 800x600 --benchmark {}:nframes=8"
GLMARK2_SCENES = {
    "build": "build",
    "bump": "bump:bump-render=height",
    "desktop": "desktop:effect=blur",
    "effect2d": "effect2d",
    "jellyfish": "jellyfish",
    "refract": "refract",
    "shading": "shading:shading=phong",
    "shadow": "shadow",
    "terrain": "terrain",
    "texture": "texture:texture-filter=mipmap",
}
COMMANDS = {f"glmark2-{name}": GLMARK2.format(scene) for name, scene in GLMARK2_SCENES.items()} | {
    "openarena": "/usr/games/openarena +set r_fullscreen 0 +set s_initsound 0 +set net_enabled 0"
    " +set com_introplayed 1 +set fixedtime 50 +set r_mode 4 +devmap oa_dm1 +wait 80 +quit",
    "vkcube": "vkcube --c 8 --use_staging",
}


def record_program(name: str, directory: Path) -> Path:
    capture = directory.resolve() / f"{name}.capture"
    with tempfile.TemporaryDirectory() as home_directory:
        simulator: list[str | Path] = [
            get_program_path(),
            "exec",
            "--functional",
            "--capture",
            capture,
            "--out",
            home_directory,
        ]
        subprocess.run(
            ["xvfb-run", "--auto-servernum", *simulator, "--", *shlex.split(COMMANDS[name])],
            check=True,
            capture_output=True,
            env=os.environ | {"HOME": home_directory},
        )
    return capture


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", required=True, type=Path)
    output_directory = parser.parse_args().out
    output_directory.mkdir(parents=True, exist_ok=True)
    for name in COMMANDS:
        print(record_program(name, output_directory))
    return 0
