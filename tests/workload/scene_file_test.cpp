// Checks how each key of a scene file is parsed, and how invalid files are rejected.
#include <cmath>
#include <numbers>

#include "tests/driver/api/driver_testbench.h"
#include "tests/workload/scene_files.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

/// A minimal scene file, whose only draw is on line 15.
const std::string base_scene = R"(target: {width: 32, height: 16}
meshes:
  shape: {grid: [2, 1]}
programs:
  flat:
    vertex: |
      #version 330 core
      in vec4 position; void main() { gl_Position = position; }
    fragment: |
      #version 330 core
      uniform vec4 tint; uniform float weights[3]; out vec4 color;
      void main() { color = tint * weights[2]; }
commands:
  - clear: {color: [0, 0, 0, 1], depth: 1}
  - draw: {program: flat, mesh: shape}
)";

std::string make_scene_with_draw(const std::string& keys) {
    return replace_substring(base_scene, "mesh: shape}", "mesh: shape, " + keys + "}");
}
std::string make_scene_with_mesh(const std::string& mesh) {
    return replace_substring(base_scene, "{grid: [2, 1]}", mesh);
}

using SceneFile = SceneFixture;

TEST_F(SceneFile, BundledSceneLookupIgnoresCaseAndSeparators) {
    EXPECT_EQ(find_scene_file("Still_Life").value().filename(), "still-life.yaml");
    EXPECT_EQ(find_scene_file("still"), std::nullopt);
}

TEST_F(SceneFile, DefaultsMatchOpenGl) {
    const Scene scene = load_from_bytes(base_scene);
    const Scene::Draw draw = get_draws(scene).at(0);
    EXPECT_EQ(scene.images.at(0).texels.info.format, Format::Rgba8);
    EXPECT_EQ(scene.images.at(1).texels.info.format, Format::D24S8);
    EXPECT_EQ(draw.depth_stencil.depth_test, Compare::Always);
    EXPECT_FALSE(draw.depth_stencil.depth_write || draw.depth_stencil.stencil ||
                 draw.blend.targets[0].enabled);
    EXPECT_EQ(draw.raster.cull, CullMode::None);
    EXPECT_EQ(draw.range.count, 12u);
    EXPECT_FALSE(std::get<Scene::Clear>(scene.commands[0].action).stencil);
}

TEST_F(SceneFile, GridIsRowMajorFromBottom) {
    const Mesh mesh = load_from_bytes(base_scene).meshes.at(0);
    EXPECT_THAT(mesh.indices, ElementsAre(0, 1, 3, 3, 1, 4, 1, 2, 4, 4, 2, 5));
    EXPECT_THAT(mesh.find_attribute("position")->values,
                ElementsAre(-1, -1, 0, 0, -1, 0, 1, -1, 0, -1, 1, 0, 0, 1, 0, 1, 1, 0));
    EXPECT_THAT(mesh.find_attribute("uv")->values, ElementsAre(0, 0, 0.5, 0, 1, 0, 0, 1, 0.5, 1, 1, 1));
}

// The volume is computed with the divergence theorem, which holds only for a closed surface with outward
// winding.
TEST_F(SceneFile, ShapesHaveExpectedVolumeAndOutwardNormals) {
    using Vector = std::array<double, 3>;
    constexpr double pi = std::numbers::pi;
    for (const auto& [shape, volume] : std::vector<std::pair<std::string, double>>{
             {"{box: [1, 2, 3]}", 6},
             {"{sphere: [64, 32]}", 4 * pi / 3},
             {"{lathe: {profile: [[0, 0], [1, 0], [0, 3]], segments: 64}}", pi},
             {"{prism: {sector: [[2, 0]], sectors: 64, bore: 1}}", 3 * pi},
             {"{knot: {turns: [1, 0], thickness: 0.5, segments: [64, 64]}}", pi * pi / 2},
             {"{knot: {turns: [2, 3], swing: 0.4, thickness: 0.1, segments: [256, 64]}}",
              0.01 * pi * 14.80}}) {
        const Mesh mesh = load_from_bytes(make_scene_with_mesh(shape)).meshes.at(0);
        const auto get_vector = [&](const char* name, std::size_t index) {
            const float* value = &mesh.find_attribute(name)->values[std::size_t{3} * mesh.indices[index]];
            return Vector{value[0], value[1], value[2]};
        };
        const auto compute_triple_product = [](const Vector& a, const Vector& b, const Vector& c) {
            return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
                   a[2] * (b[0] * c[1] - b[1] * c[0]);
        };
        double sum = 0, min_normal_alignment = 0;
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const Vector a = get_vector("position", i), b = get_vector("position", i + 1),
                         c = get_vector("position", i + 2), n = get_vector("normal", i);
            sum += compute_triple_product(a, b, c) / 6;
            min_normal_alignment = std::min(min_normal_alignment, compute_triple_product(n, a, b) +
                                                                      compute_triple_product(n, b, c) +
                                                                      compute_triple_product(n, c, a));
        }
        EXPECT_NEAR(sum, volume, 0.01 * volume) << shape;
        EXPECT_GT(min_normal_alignment, -1e-6) << shape;
    }
}

TEST_F(SceneFile, AttributesArePackedInTheirFormats) {
    const Mesh mesh =
        load_from_bytes(
            make_scene_with_mesh(
                "{topology: line_loop, indices: [0, restart, 0], index_size: 16, attributes: {"
                "a: {values: [[1, -2, 0.5]], format: float16}, b: {values: [[1, 0.2]], format: unorm8},"
                "c: {values: [-1], format: snorm16}, d: {values: [-2, 3], format: int32, divisor: 2}}}"))
            .meshes.at(0);
    EXPECT_THAT(mesh.find_attribute("a")->to_bytes(), ElementsAre(0, 0x3c, 0, 0xc0, 0, 0x38, 0, 0));
    EXPECT_THAT(mesh.find_attribute("b")->to_bytes(), ElementsAre(255, 51, 0, 0));
    EXPECT_THAT(mesh.find_attribute("c")->to_bytes(), ElementsAre(1, 0x80, 0, 0));
    EXPECT_THAT(mesh.find_attribute("d")->to_bytes(), ElementsAre(0xfe, 0xff, 0xff, 0xff, 3, 0, 0, 0));
    EXPECT_EQ(std::tuple(mesh.topology, mesh.has_primitive_restart, mesh.index_bytes),
              std::tuple(Topology::LineLoop, true, 2));
}

TEST_F(SceneFile, StateKeysSetDrawState) {
    const Scene::Draw draw =
        get_draws(
            load_from_bytes(make_scene_with_draw(
                "depth: {test: greater_equal, write: false, bias: 2, slope_bias: 3}, cull: front, "
                "front_face: cw,"
                "stencil: {test: not_equal, ref: 7, pass: incr_wrap, back: {pass: decr_wrap}},"
                "blend: [{}, {src: dst_alpha, dst: one, equation: max, src_alpha: zero}], color_write: ra,"
                "scissor: [1, 2, 3, 4], viewport: [5, 6, 7, 8], depth_range: [1, 0], first: 3")))
            .at(0);
    const StencilFace front{.test = Compare::NotEqual, .pass = StencilAction::IncrWrap, .reference = 7};
    const StencilFace back{.test = Compare::NotEqual, .pass = StencilAction::DecrWrap, .reference = 7};
    EXPECT_EQ(draw.depth_stencil, (DepthStencilState{Compare::GreaterEqual, false, true, front, back}));
    EXPECT_EQ(
        draw.raster,
        (RasterState{
            .cull = CullMode::Front, .front_clockwise = true, .depth_bias_units = 2, .depth_bias_slope = 3}));
    using enum BlendFactor;
    EXPECT_EQ(draw.blend.targets[0], TargetBlend{.write_mask = 9});
    EXPECT_EQ(draw.blend.targets[1],
              (TargetBlend{true, DstAlpha, One, BlendEquation::Max, Zero, One, BlendEquation::Max, 9}));
    EXPECT_EQ(draw.scissor, (Rectangle{1, 2, 3, 4}));
    EXPECT_EQ(draw.viewport, (Viewport{5, 6, 7, 8, 1, 0}));
    EXPECT_EQ(std::pair(draw.range.first, draw.range.count), std::pair(3u, 9u));
}

TEST_F(SceneFile, TransformsApplyInOrderAndAnimatePerFrame) {
    const Scene::Draw draw =
        get_draws(load_from_bytes(make_scene_with_draw(
                      "uniforms: {"
                      "a: {point: [1, 0, 0], transform: [{scale: 2}, {rotate_z: {start: 0, per_frame: "
                      "90}}, {translate: [0, 0, 5]}]},"
                      "b: {point: [0, 0, 0], inverse: true, transform: {look_at: {eye: [1, 2, 3]}}},"
                      "c: {transform: {perspective: {fov: 90, aspect: 2, near: 1, far: 3}}}, d: [[1, "
                      "2], [true, 4]]}")))
            .at(0);
    EXPECT_THAT(get_uniform(draw, "a"), ElementsNear({2, 0, 5}));
    EXPECT_THAT(get_uniform(draw, "a", 1), ElementsNear({0, 2, 5}));
    EXPECT_THAT(get_uniform(draw, "b"), ElementsNear({1, 2, 3}));
    EXPECT_THAT(get_uniform(draw, "c"), ElementsNear({0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, -2, -1, 0, 0, -3, 0}));
    EXPECT_THAT(get_uniform(draw, "d"), ElementsAre(1, 2, 1, 4));
}

TEST_F(SceneFile, LastRepeatVariableIsInnermostLoop) {
    const Scene scene = load_from_bytes(base_scene + R"(  - repeat:
      over: {row: 2, column: 3}
      commands:
        - begin_query: "q{row}{column}"
        - draw: {program: flat, mesh: shape, uniforms: {n: {start: 100, per_row: 10, per_column: 1}}}
        - end_query
)");
    EXPECT_THAT(scene.queries, ElementsAre("q00", "q01", "q02", "q10", "q11", "q12"));
    EXPECT_THAT(get_uniform(get_draws(scene).at(5), "n"), ElementsAre(111));
}

TEST_F(SceneFile, FormattingVariantsLoadIdentically) {
    const std::string canonical = make_scene_with_draw("depth: {test: less_equal}, instances: 701");
    for (const std::string& text :
         {replace_substring(canonical, "\n", "\r\n"), replace_substring(canonical, "\n", "\r"),
          "\xef\xbb\xbf" + canonical, replace_substring(canonical, "\n", "  \n\n"),
          "---\n" + canonical + "...\n", replace_substring(canonical, "test: less_equal", "Test: LESS_EQUAL"),
          replace_substring(canonical, "701", "0701"), replace_substring(canonical, "701", "0x2bd"),
          replace_substring(canonical, "701", "7.01e2"),
          "anchors: [&many {instances: 701}]\n" +
              replace_substring(canonical, "instances: 701", "<<: *many")}) {
        const Scene::Draw draw = get_draws(load_from_bytes(text, "Été 1.YML")).at(0);
        EXPECT_EQ(std::pair(draw.depth_stencil.depth_test, draw.range.instances),
                  std::pair(Compare::LessEqual, 701u))
            << text;
    }
}

TEST_F(SceneFile, RejectsInvalidFilesWithLineAndCause) {
    const std::string thousand_values = replace_substring(std::string(1000, '1'), "1", "1,");
    const std::string repeat = "  - repeat: {over: {a: 9999, b: 9999}, commands: [flush]}\n";
    for (const auto& [text, expected_location, expected_message] : std::vector<std::array<std::string, 3>>{
             {"", "a.yaml", "empty"},
             {base_scene.substr(0, base_scene.size() - 5), "a.yaml:1", ""},
             {"[1, 2]", "a.yaml:1:", "expected"},
             {replace_substring(base_scene, "width: 32", "width: -32"), "a.yaml:1:", "-32"},
             {replace_substring(base_scene, "width: 32", "width: 99999"), "a.yaml:1:", "16384"},
             {replace_substring(base_scene, "meshes", "meshs"), "a.yaml:2:", "'meshes'"},
             {replace_substring(base_scene, "mesh: shape", "mesh: shap"),
              "a.yaml:15:", "the nearest is 'shape'"},
             {make_scene_with_draw("cull: back, cull: none"), "a.yaml:15:", "cull"},
             {make_scene_with_draw("depth: {test: lesser}"), "a.yaml:15:", "less"},
             {make_scene_with_draw("instances: -1"), "a.yaml:15:", "-1"},
             {make_scene_with_draw("count: 13"), "a.yaml:15:", "12"},
             {make_scene_with_draw("color_write: rgbx"), "a.yaml:15:", "'rgba'"},
             {make_scene_with_draw("if_visible: q"), "a.yaml:15:", "no earlier query 'q'"},
             {replace_substring(make_scene_with_draw("if_visible: q"),
                                "clear: {color: [0, 0, 0, 1], depth: 1}", "timestamp: q"),
              "a.yaml:15:", "no earlier query 'q'"},
             {make_scene_with_draw("viewport: [4, 4, -1, 2]"), "a.yaml:15:", "cannot be -1 x 2"},
             {make_scene_with_draw("uniforms: {tint: red}"), "a.yaml:15:", "red"},
             {make_scene_with_draw("uniforms: {m: {transform: {look_at: {eye: [0, 1, 0]}}}}"),
              "a.yaml:15:", "along 'up'"},
             {make_scene_with_mesh("{grid: [100000, 100000]}"), "a.yaml:3:", "limit"},
             {make_scene_with_mesh("{grid: [1, 1], indices: [0, 4]}"),
              "a.yaml:3:", "index 4 is out of range for the mesh's 4 vertices"},
             {make_scene_with_mesh("{grid: [300, 300], index_size: 16}"), "a.yaml:3:", "16-bit"},
             {make_scene_with_mesh("{grid: [1, 1], box: [1, 1, 1]}"), "a.yaml:3:", "mutually exclusive"},
             {make_scene_with_mesh("{attributes: {a: [[1, 2], [3]]}}"), "a.yaml:3:", "expected 2 components"},
             {make_scene_with_mesh("{attributes: {a: [1, 2], b: [1]}}"), "a.yaml:3:", "'b' has 1 elements"},
             {make_scene_with_mesh("{file: missing.glb}"), "a.yaml:3:", "no file 'missing.glb'"},
             {make_scene_with_mesh("{file: a.yaml}"), "a.yaml", "3D model"},
             {base_scene + "textures: {t: {file: missing.png}}", "a.yaml:16:", "no file 'missing.png'"},
             {base_scene + "textures: {t: {noise: {}, width: 16384, height: 16384}}", "a.yaml:16:", "limit"},
             {base_scene + "  - set: {program: flat, uniforms: {tint: 1}}", "a.yaml:16:", "no draw"},
             {base_scene + "  - model: a.yaml", "a.yaml", "3D model"},
             {base_scene + "  - upload: {texture: target}", "a.yaml:16:", "no contents"},
             {base_scene + repeat, "a.yaml:16:", "limit"},
             {base_scene + "  - repeat: {over: {a: 99999}, commands: [draw: [" + thousand_values + "]]}",
              "a.yaml:16:", "limit of 25000000 values"},
             {base_scene + "  - repeat: {over: {a: 2}, commands: [model: a.obj]}",
              "a.yaml:16:", "cannot contain a model"},
             {make_scene_with_mesh("&big {grid: [4000, 4000]}\n  b: *big\n  c: {sphere: [4000, 4000]}"),
              "a.yaml:5:", "limit"},
             {base_scene + "images: {a: &big {noise: {}, width: 8192, height: 8192}, b: *big}",
              "a.yaml:16:", "limit"},
             {base_scene + "anchors: &a [*a]", "a.yaml:16:", ""}})
        EXPECT_THAT(get_load_error(text),
                    testing::AllOf(StartsWith(expected_location), testing::HasSubstr(expected_message)))
            << text;
}

class Player : public SceneFixture {
protected:
    DriverTestbench::Config config;
    DriverTestbench testbench{config};
};

class NameCheck : public Player {
protected:
    /// Returns the error message if there is one, and otherwise the warnings, one per line.
    std::string get_diagnostics(const std::string& text, const std::vector<std::string>& settings = {}) {
        std::string warnings;
        const std::string error = get_input_error([&] {
            const Scene scene = load_scene(write_file("a.yaml", text), settings);
            for (const std::string& warning : ScenePlayer(testbench.device, scene).get_warnings())
                warnings += "warning: " + boost::erase_all_copy(warning, (directory / "").string()) + "\n";
        });
        return error == "accepted" ? warnings : error;
    }

    std::string make_scene(const std::string& draw_keys) const {
        write_file("common.glsl", "uniform sampler2D unused_map; uniform UnusedBlock { vec4 tint2; };\n");
        std::string text =
            replace_substring(make_scene_with_draw(draw_keys), "core\n      uniform vec4 tint;",
                              "core\n      #extension GL_GOOGLE_include_directive : require\n"
                              "      #include \"common.glsl\"\n"
                              "      uniform Lights { vec4 emission; } lights; uniform vec4 tint;");
        return replace_substring(text, "color = tint", "color = lights.emission * tint");
    }
};

TEST_F(NameCheck, DeclaredNamesAreAcceptedEvenIfUnused) {
    EXPECT_EQ(
        get_diagnostics(make_scene("uniforms: {Lights.emission: [1, 1, 1, 1], 'weights[1]': 2, tint2: 1}, "
                                   "textures: {unused_map: target}")),
        "");
}

TEST_F(NameCheck, MisspelledUniformIsErrorIfIntendedUniformIsUnset) {
    for (const auto& [name, intended_name] :
         std::vector<std::array<std::string, 2>>{{"tin", "tint"},
                                                 {"tnit", "tint"},
                                                 {"u_Tint", "tint"},
                                                 {"wieghts[2]", "weights"},
                                                 {"Lights.emision", "Lights.emission"},
                                                 {"lights.emission", "Lights.emission"},
                                                 {"emission", "Lights.emission"},
                                                 {"Lights", "Lights.emission"}}) {
        const std::string text = make_scene("uniforms: {'" + name + "': 1}");
        const std::string expected = "a.yaml:17: no shader has a uniform '" + name +
                                     "' in program 'flat', and '" + intended_name + "' is not set";
        EXPECT_THAT(get_diagnostics(text), StartsWith(expected));
        EXPECT_EQ(get_diagnostics(text + "allow_unknown_names: true"), "warning: " + expected + "\n");
        EXPECT_EQ(get_diagnostics(text, {"scene.allow_unknown_names=true"}), "warning: " + expected + "\n");
    }
    EXPECT_THAT(get_diagnostics(base_scene + "uniforms: {tnit: 1}\nallow_unknown_names: true",
                                {"scene.allow_unknown_names=false"}),
                StartsWith("a.yaml:16: no shader has a uniform 'tnit'"));
}

TEST_F(NameCheck, WrongQualifierIsErrorThatSuggestsTheUniformName) {
    const auto make_scene_with_uniform = [&](const std::string& fragment_file, const std::string& name) {
        return "target: {width: 1, height: 1}\nmeshes: {quad: {grid: [1, 1]}}\n"
               "programs: {p: {vertex: a.vert, fragment: " +
               fragment_file + "}}\ncommands: [draw: {program: p, mesh: quad, uniforms: {'" + name +
               "': 1}}]";
    };
    write_file("a.vert", "#version 330\nin vec4 position; void main() { gl_Position = position; }");
    write_file("a.frag", R"(#version 330
        struct Light { float power; };
        uniform Frame { float k; Light lights[2]; };
        uniform Material { float gain; } surface;
        uniform UnusedBlock { float gain, k; } unused_block;
        uniform Light unused_light;
        out vec4 color;
        void main() { color = vec4(k, lights[0].power, lights[1].power, surface.gain); })");
    write_file("a.hlsl", R"(struct Material { float gain; };
        cbuffer Frame { float k; };
        ConstantBuffer<Material> surface, unused_surface;
        float unused_scale;
        float4 main() : SV_Target { return k + surface.gain; })");
    for (const auto& [file, name, intended_name] :
         std::vector<std::array<std::string, 3>>{{"a.frag", "Frame.k", "k"},
                                                 {"a.frag", "Material.k", "k"},
                                                 {"a.frag", "Frame.lights[1].power", "lights[1].power"},
                                                 {"a.frag", "lights[10].power", "lights[0].power"},
                                                 {"a.frag", "gain", "Material.gain"},
                                                 {"a.frag", "surface.gain", "Material.gain"},
                                                 {"a.hlsl", "Frame", "k"},
                                                 {"a.hlsl", "Frame.k", "k"},
                                                 {"a.hlsl", "gain", "surface.gain"},
                                                 {"a.hlsl", "Material.gain", "surface.gain"}})
        EXPECT_THAT(get_diagnostics(make_scene_with_uniform(file, name)),
                    StartsWith("a.yaml:4: no shader has a uniform '" + name + "' in program 'p', and '" +
                               intended_name + "' is not set"));
    for (const auto& [file, name] : {std::pair("a.frag", "UnusedBlock.gain"),
                                     {"a.frag", "UnusedBlock.k"},
                                     {"a.frag", "unused_light.power"},
                                     {"a.hlsl", "unused_surface.gain"},
                                     {"a.hlsl", "unused_scale"}})
        EXPECT_EQ(get_diagnostics(make_scene_with_uniform(file, name)), "") << name;
}

TEST_F(NameCheck, OtherUnknownNamesAreWarnings) {
    EXPECT_EQ(get_diagnostics(make_scene("uniforms: {tin: 1, tint: [1, 1, 1, 1]}, textures: {sky: target}")),
              "warning: a.yaml:17: no shader has a uniform 'tin'\n"
              "warning: a.yaml:17: no shader has a uniform 'sky'\n");
}

TEST_F(NameCheck, MissingAttributeIsAnErrorIfTheMeshHasItUnderAnotherName) {
    const auto add_input = [](const std::string& name) {
        return replace_substring(
            replace_substring(base_scene, "in vec4 position;", "in vec4 position, " + name + ";"),
            "= position", "= position + " + name);
    };
    EXPECT_THAT(get_diagnostics(add_input("nromal")),
                testing::AllOf(StartsWith("a.yaml:15: the mesh has no attribute 'nromal'"),
                               testing::HasSubstr("the nearest is 'normal'")));
    EXPECT_THAT(get_diagnostics(replace_substring(base_scene, " position", " aPos")),
                StartsWith("a.yaml:15: the mesh has no attribute 'aPos'"));
    EXPECT_THAT(get_diagnostics(add_input("offset")),
                StartsWith("warning: a.yaml:15: the mesh has no attribute 'offset'"));
}

TEST_F(NameCheck, MissingAttributeIsAnErrorIfAnUnreadAttributeFits) {
    const auto add_input = [](const std::string& declaration, const std::string& value) {
        return replace_substring(
            replace_substring(base_scene, "in vec4 position;", "in vec4 position; in " + declaration + ";"),
            "= position", "= position + " + value);
    };
    for (const auto& [declaration, value, intended_name] :
         std::vector<std::array<std::string, 3>>{{"vec2 st", "st.xyxy", "uv"},
                                                 {"vec4 t", "t.x", "uv"},
                                                 {"vec4 a_TexCoord0", "a_TexCoord0", "uv"},
                                                 {"vec3 n", "n.xyzz", "normal"}}) {
        const std::string text = add_input(declaration, value);
        EXPECT_THAT(get_diagnostics(text),
                    testing::AllOf(StartsWith("a.yaml:15: the mesh has no attribute"),
                                   testing::HasSubstr("the nearest is '" + intended_name + "'")));
        EXPECT_THAT(get_diagnostics(text, {"scene.allow_unknown_names=true"}), StartsWith("warning: "));
    }
    EXPECT_THAT(get_diagnostics(add_input("int index", "index")), StartsWith("warning: "));
    EXPECT_THAT(get_diagnostics(add_input("vec2 uv, st, normal", "vec4(uv, st) + normal.x")),
                StartsWith("warning: "));
}

TEST_F(Player, DriverErrorsIncludeSceneFileLine) {
    const std::string textured =
        replace_substring(replace_substring(base_scene, "uniform vec4 tint;", "uniform sampler2D map;"),
                          "tint *", "texture(map, vec2(0)) *");
    for (const auto& [text, expected_location, expected_message] : std::vector<std::array<std::string, 3>>{
             {replace_substring(base_scene, "color = tint", "color = tin"), "a.yaml:12:", "tin"},
             {replace_substring(base_scene, "height: 16", "height: 16, samples: 3"),
              "a.yaml:1:", "samples, not 3"},
             {make_scene_with_draw("\n      uniforms: {tint: [1, 2]}"),
              "a.yaml:16:", "takes 4 values, not 2"},
             {make_scene_with_draw("uniforms: {'weights[3]': 1}"), "a.yaml:15:", "no element 3"},
             {replace_substring(make_scene_with_draw("stencil: {ref: 1}"), "height: 16",
                                "height: 16, depth: d16"),
              "a.yaml:15:", "needs a d24s8 target"},
             {make_scene_with_draw("uniforms: {'weights[-1]': 1}"), "a.yaml:15:", "no element -1"},
             {make_scene_with_draw("uniforms: {'weights[4294967296]': 1}"),
              "a.yaml:15:", "no element 4294967296"},
             {replace_substring(textured, "mesh: shape", "mesh: shape, textures: {map: multisampled}") +
                  "images: {multisampled: {width: 2, height: 2, samples: 4}}",
              "a.yaml:15:", "'map' is not multisampled"},
             {base_scene + "  - read_back: {image: target, level: 1}", "a.yaml:16:", "no level 1"},
             {textured, "a.yaml:15:", "'map' has no texture"},
             {replace_substring(textured, "mesh: shape", "mesh: shape, textures: {map: target}"),
              "a.yaml:15:", "also writes"},
             {base_scene + "  - begin_query: q", "a.yaml:16:", "no 'end_query'"},
             {base_scene + "  - begin_query: q\n  - wait\n  - end_query", "a.yaml:17:", "inside a query"},
             {base_scene + "  - pass: {color: target_depth}", "a.yaml:16:", "cannot be a colour target"}})
        EXPECT_THAT(
            get_input_error([&, &text = text] { ScenePlayer(testbench.device, load_from_bytes(text)); }),
            testing::AllOf(StartsWith(expected_location), testing::HasSubstr(expected_message)));
}

}  // namespace
}  // namespace trilife
