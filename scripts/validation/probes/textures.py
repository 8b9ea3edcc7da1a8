"""Probes of texture sampling."""

from itertools import product

from validation.probe_builder import (
    INITIALIZE_V,
    NamedScenes,
    Spec,
    make_fma_statements,
    make_program,
    make_scene,
    make_texture,
    repeat_statement,
)


def generate_scenes() -> NamedScenes:
    def make_sampling_scene(count: int, texture: Spec, warp: list[float], fma_count: int = 0) -> Spec:
        reads = " ".join(f"v += texture(map, st + {0.0137 * i:.4f}) / {count}.0;" for i in range(count))
        pixel_code = f"vec4 v = vec4(0.0); {reads} {make_fma_statements(fma_count)} color = v;"
        return make_scene(
            make_program(pixel_code), 256, texture=texture, instances=4, uniforms={"warp": warp}
        )

    scales = (0.5, 1, 1.05, 1.2, 1.4, 1.8, 2, 3, 4, 8)  # The unit is texels per pixel.
    for filtering, scale, count in product(("nearest", "bilinear", "trilinear"), scales, (1, 8)):
        warp = [scale / 4, 0, 0, scale / 4]
        yield (
            f"{filtering}-scale{scale}-{count}",
            make_sampling_scene(count, make_texture("bricks1024", filtering), warp),
        )
    for filtering, count in product(("bilinear", "trilinear"), (2, 4, 16)):
        yield (
            f"{filtering}-scale1.4-{count}",
            make_sampling_scene(count, make_texture("bricks1024", filtering), [0.35, 0, 0, 0.35]),
        )
    for filtering, scale in product(("nearest", "bilinear"), (1, 2, 4, 8, 16, 37)):
        yield (
            f"small-{filtering}-scale{scale}",
            make_sampling_scene(4, make_texture("bricks256", filtering), [scale, 0, 0, scale]),
        )
    for filtering, scale in product(("bilinear", "trilinear"), (1, 1.4, 4)):
        warp = [scale / 4 * component for component in (0.8, 0.6, -0.6, 0.8)]
        yield (
            f"turned-{filtering}-scale{scale}",
            make_sampling_scene(4, make_texture("bricks1024", filtering), warp),
        )
    for x_scale, y_scale in ((4, 1), (1, 4), (8, 1), (1, 8), (16, 1), (1, 16), (2, 1), (1, 2)):
        yield (
            f"stretched{x_scale}x{y_scale}",
            make_sampling_scene(4, make_texture("bricks1024", "bilinear"), [x_scale / 4, 0, 0, y_scale / 4]),
        )
    for max_anisotropy, ratio, scale in product((2, 8, 16), (1, 1.2, 1.5, 2, 3, 4, 6, 8, 16), (0.5, 1, 1.4)):
        warp = [scale / 4, 0, 0, scale * ratio / 4]
        yield (
            f"aniso{max_anisotropy}-ratio{ratio}-scale{scale}",
            make_sampling_scene(2, make_texture("bricks1024", anisotropy=max_anisotropy), warp),
        )
    for fma_count in (64, 128, 256):
        yield (
            f"with-fma{fma_count}",
            make_sampling_scene(4, make_texture("bricks256", "bilinear"), [1, 0, 0, 1], fma_count),
        )
    sources = ("noise", "bricks256", "bricks1024")
    for name, filtering, depth in product(sources, ("nearest", "bilinear"), (2, 4, 8)):
        pixel_code = f"{INITIALIZE_V} {repeat_statement('v = textureLod(map, v.xy, 0.0);', depth)} color = v;"
        yield (
            f"dependent-{name}-{filtering}-{depth}",
            make_scene(make_program(pixel_code), 256, texture=make_texture(name, filtering)),
        )
    for name, filtering in product(sources[1:], ("nearest", "bilinear")):
        reads = " ".join(
            f"color += textureLod(map, fract(sin(st * {917 + i}.0 + st.yx * 3301.0) * 437.5), 0.0);"
            for i in range(4)
        )
        yield (
            f"scattered-{name}-{filtering}",
            make_scene(make_program(f"color = k; {reads}"), 128, texture=make_texture(name, filtering)),
        )
    for live_vector_count, pass_count in product((1, 2, 4, 8, 12, 16, 24, 32, 48), (2, 8)):
        loop_header = f"for (int i = 0; i < {live_vector_count}; ++i)"
        pixel_code = (
            f"vec4 v[{live_vector_count}]; {loop_header} v[i] = vec4(st, st.yx) * (k.x / float(i + 1));"
            "for (int pass = 0; pass < n; ++pass) { vec4 t = textureLod(map, st + 0.001 * v[0].xy, 0.0);"
            f"{loop_header} v[i] = v[i] * k.x + t * k.y; }} "
            f"color = vec4(0.0); {loop_header} color += v[i] * 0.2;"
        )
        texture = make_texture("bricks256", "bilinear")
        yield (
            f"live{4 * live_vector_count}-passes{pass_count}",
            make_scene(make_program(pixel_code), 256, texture=texture, uniforms={"n": pass_count}),
        )
