"""Tests HLSL shaders whose inputs come from the draw call, the mesh and the rasterizer."""

import pytest
import yaml
from PIL import Image
from programs import run_program

# Vertices 3 to 5 cover the target.
POSITIONS = [[0, 0]] * 3 + [[-1, -1], [3, -1], [-1, 3]]
MATRIX = [1, 2, 3, 4, 5, 6]


def draw_pixel(directory, parameters, value, mesh=None, **draw_options):
    """Returns the color of a triangle whose vertex shader outputs `value`, in units of 1/255."""
    vertex = f"""float2x3 u;
        void main(float2 position : POSITION, {parameters}, out float4 p : POSITION, out float4 c : COLOR0) {{
            p = float4(position, 0, 1); c = {value}; }}"""
    pixel = (
        "\nfloat4 main(nointerpolation float4 c : COLOR0, float f : VFACE) : COLOR { return c * f / 255; }"
    )
    shaders = {"vertex": vertex, "fragment": pixel}
    scene = {
        "target": {"width": 8, "height": 8},
        "meshes": {"mesh": {"attributes": {"position": POSITIONS, "m": [MATRIX] * 6}, **(mesh or {})}},
        "programs": {
            "main": {stage: {"source": text, "language": "hlsl"} for stage, text in shaders.items()}
        },
        "commands": [{"draw": {"program": "main", "mesh": "mesh", "first": 3, **draw_options}}],
    }
    (directory / "scene.yaml").write_text(yaml.safe_dump(scene))
    run_program("trilife", "run", directory / "scene.yaml", "--frames", 1, "--out", directory)
    return Image.open(directory / "frame.png").getpixel((4, 4))[:3]


@pytest.mark.parametrize(
    ("mesh", "first_id"), [({"index_size": "none"}, 0), ({"indices": list(range(6))}, 3)]
)
def test_ids_exclude_the_first_vertex_and_instance(tmp_path, mesh, first_id):
    parameters = "uint v : SV_VertexID, uint i : SV_InstanceID"
    color = draw_pixel(tmp_path, parameters, "float4(10 + v / 3 * 3, 20 + i, 0, 255)", mesh, first_instance=5)
    assert color == (10 + first_id, 20, 0)


def test_matrix_attribute_has_the_same_layout_as_a_matrix_uniform(tmp_path):
    color = draw_pixel(tmp_path, "float2x3 m : M", "float4(10 * m[0] + u[0], 255)", uniforms={"u": MATRIX})
    assert color == (11, 33, 55)
