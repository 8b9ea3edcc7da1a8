"""Write the probes with which the H100's presets were calibrated.

Each family varies one or two parameters of a simple scene or kernel, so that hardware timings isolate one
mechanism. Its measurements are in configs/validation/probes/FAMILY.csv.
"""

import argparse
import importlib
import pkgutil
from pathlib import Path

import yaml
from PIL import Image

from validation import probes
from validation.probe_builder import NamedScenes


def list_families() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(probes.__path__)]


def generate_family(family: str) -> NamedScenes:
    for name, spec in importlib.import_module(f"{probes.__name__}.{family}").generate_scenes():
        yield f"{family}.{name}", spec


def write_scenes(scenes: NamedScenes, directory: Path) -> None:
    """Writes each scene, and each generated image that is a texture's `file`."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, spec in scenes:
        for texture_name, texture in spec.get("textures", {}).items():
            if isinstance(image := texture.get("file"), Image.Image):
                texture["file"] = f"{name}.{texture_name}.png"
                image.save(directory / texture["file"], compress_level=0)
        (directory / f"{name}.yaml").write_text(yaml.dump(spec, Dumper=yaml.CSafeDumper, sort_keys=False))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", required=True, type=Path)
    output_directory = parser.parse_args().out
    for family in list_families():
        write_scenes(generate_family(family), output_directory)
    return 0
