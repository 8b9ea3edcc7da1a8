"""Tests the cycle counts of the H100's presets against measurements of an H100."""

from validation import h100, silicon

# The other kernels take minutes to simulate; `scripts/validate.py h100` compares all of them.
SHORT_KERNELS = {"collatz", "histogram-shared", "pointer-chase", "small-dispatches", "transpose-conflicts"}


def test_scene_cycles_are_within_error_limits():
    results = silicon.compare_scenes(silicon.load_references("h100"), silicon.REFERENCE_DIRECTORY / "scenes")
    assert len(results) == 57
    assert silicon.ErrorLimits(0.05, 0.2).are_met_by(results), h100.format_result_table(results, "Scene")


def test_kernel_cycles_are_within_error_limits():
    rows = [row for row in silicon.load_references("h100-kernels") if row["scene"] in SHORT_KERNELS]
    results = silicon.compare_scenes(rows, silicon.REFERENCE_DIRECTORY / "kernels")
    assert len(results) == len(SHORT_KERNELS)
    # The limit on the mean error applies to the whole set.
    worst_error = max(silicon.get_scored_errors(results))
    assert worst_error <= silicon.KERNEL_LIMITS.maximum, h100.format_result_table(results, "Kernel")
