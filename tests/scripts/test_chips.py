"""Tests that the chip presets match their published figures and render identical images."""

import pytest

from trilife.installation import DATA_DIRECTORY, get_program_path
from validation import chips

# To keep the test fast, a throughput is checked only on presets where it is near its tolerance or uses a
# different mechanism. All latencies are checked.
SELECTED_BENCHMARKS = {
    "gtx480": ["fill", "triangles", "fp32", "bandwidth"],
    "gtx680": ["texels", "fp32"],
    "gtx980": ["fill", "texels", "triangles", "bandwidth"],
    "tegra-x1": ["fill", "fp16"],
    "geforce4-ti4600": ["blend", "triangles"],
    "geforce4-mx460": ["texels", "bandwidth"],
}
REFERENCES = [
    reference
    for reference in chips.load_references()
    if reference["benchmark"] in SELECTED_BENCHMARKS.get(reference["preset"], [])
    or reference["benchmark"].endswith("latency")
]


@pytest.mark.parametrize(
    "reference", REFERENCES, ids=lambda reference: f"{reference['preset']}-{reference['benchmark']}"
)
def test_preset_matches_reference(reference):
    actual = chips.simulate_benchmark(get_program_path(), reference)
    assert actual == pytest.approx(float(reference["reference"]), rel=chips.TOLERANCE)


def test_all_presets_render_the_same_image(trilife, tmp_path):
    presets = [path.stem for path in (DATA_DIRECTORY / "configs/chips").glob("*.yaml")]
    size_options = ["--set", "scene.target.width=160", "--set", "scene.target.height=120"]
    for preset in presets:
        trilife(
            "run",
            DATA_DIRECTORY / "configs/validation/scenes/world-prepass-fence.yaml",
            *size_options,
            "--frames=1",
            "--config",
            preset,
            "--out",
            preset,
        )
    assert len(presets) >= 7
    assert len({(tmp_path / preset / "frame.png").read_bytes() for preset in presets}) == 1
