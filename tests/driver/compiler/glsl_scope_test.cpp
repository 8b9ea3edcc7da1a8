// Tests the scoping rules of section 4.2 of the GLSL specification, the GLSL dialects and location
// assignment.
#include "tests/driver/compiler/shader_run.h"

namespace trilife {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

ShaderSource create_raw_source(const std::string& text) {
    return {.text = text, .origin = {"test.frag", 1}};
}

TEST(GlslScopes, NamesResolveToTheInnermostDeclaration) {
    struct ScopeCase {
        std::string globals, statements;  ///< `statements` run after `int i = 3, r = 0;`.
        int expected;                     ///< The final value of `r`.
    };
    const std::string struct_declaration = "struct S { int m; };";
    for (const auto& [globals, statements, expected] : std::vector<ScopeCase>{
             {"", "{ int i = i + 1, j = i * 10; r = j; } r += i;", 43},
             {"", "for (int i = 0; i < 5; ++i) r += i; r += 100 * i;", 310},
             {"", "for (int i = 0; i < 5; ++i) if (i > 2) r += i; i += 1; r += 100 * i;", 407},
             {"", "for (int i = 0; i < 2; ++i) for (int i = 0; i < 5; ++i) if (i > 0) ++r; i *= r; r = i;",
              24},
             {"", "for (int i = i; i < 5; ++i) { { int i = 10; r += i; } }", 20},
             {"", "while (bool i = r < 5) if (i) ++r; i += r; r = i;", 8},
             {"", "for (; bool b = r < 5; r += int(b)) ;", 5},
             {"", "if (r == 0) int i = 7; else int i = 8; r = i;", 3},
             {"", "if (r == 0) if (r != 1) int i = 7; i += 1; r = i;", 4},
             {"", "do { int i = 100; ++r; } while (r < i);", 3},
             {"", "do int i = ++r + 100; while (r < i);", 3},
             {"", "do do struct { int m; } i; while (++r < i); while (++r < 2 * i);", 6},
             {"", "do if (r < 2) r += 2; else ++r; while (r < i);", 3},
             {"", "switch (i) { case 2: int i; case 3: i = 9; r = i; } r += 10 * i;", 39},
             {"", "const int n = 2; { int n[n + 1]; r = n.length(); }", 3},
             {"int g = 5; int f(int g) { { int g = g * 2; return g; } }", "r = f(i) + g;", 11},
             {"int g = 5; int f() { return g; }", "int g = 7; r = f() * g;", 35},
             {"int f(int x) { return 2 * x; }", "{ int f = f(i); r = f; } r += f(10);", 26},
             {"int f() { return 1; }", "for (int f = 0; f < 2; ++f) if (f > 0) ++r; f(); r += f();", 2},
             {"", "{ int abs = abs(-i); r = abs; } r += abs(-10);", 13},
             {"int abs(int a, int b) { return a * b; }", "r = abs(i, 2) + abs(-1);", 7},
             {struct_declaration, "{ S S = S(i); r = S.m; } r += S(10).m;", 13},
             {struct_declaration, "int a = 1, S = 2; r = a + S;", 3},
             {struct_declaration, "int a, S, b; S = 4; r = S;", 4},
             {struct_declaration + "struct T { int a, S; }; int f(int, S, S);", "r = T(1, 2).S;", 2},
             {struct_declaration + "int f(int S) { return S; }", "r = f(S(4).m);", 4},
             {struct_declaration, "S a = S(1); { struct S { int n, m; }; S b = S(2, 30); r = a.m + b.m; }",
              31},
         })
        EXPECT_EQ(ShaderRun(make_glsl_source(globals + "void main() { int i = int(v.x), r = 0; " +
                                             statements + " color.x = r; }"))
                      .run({3})
                      .get_color()[0],
                  expected)
            << globals << statements;
}

TEST(GlslScopes, InvalidDeclarationsAndUsesAreErrors) {
    for (const auto& [text, expected_message] : std::vector<std::pair<std::string, std::string>>{
             {"void f(int a) { int a; }", "redefinition"},
             {"void f() { for (int i = 0; i < 2; ++i) { int i; } }", "redefinition"},
             {"void f() { while (bool b = false) { int b; } }", "redefinition"},
             {"void f() { for (int i = 0; i < 2; ++i) if (i > 0) discard; i = 1; }", "undeclared"},
             {"void f() { if (v.x > 0) int j = 1; j = 2; }", "undeclared"},
             {"void f() { do { int j = 1; } while (j < 0); }", "undeclared"},
             {"void f() { do int j = 1; while (j < 0); }", "undeclared"},
             {"void f() { int j = j; }", "undeclared"},
             {"void f() { float sin = 1.0; sin(1.0); }", "function syntax on variable"},
             {"void f(); void g() { f(); } void f() { g(); }", "recursion"},
         })
        EXPECT_THAT(get_compile_error(make_glsl_source(text + " void main() {}")),
                    AllOf(StartsWith("test.frag:1: "), HasSubstr(expected_message)))
            << text;
}

TEST(GlslScopes, GlobalInitializersCanCallFunctions) {
    EXPECT_EQ(ShaderRun(make_glsl_source(
                            "float unused(); void never() { unused(); } float f() { return v.x + 1; } float "
                            "g = f(); void main() { color.x = g; }"))
                  .run({3})
                  .get_color()[0],
              4);
}

TEST(GlslCalls, ArgumentsAreEvaluatedOnceFromLeftToRight) {
    const std::string globals = R"(
        float g; struct S { float m; } s;
        float next() { s.m += 1; return ++g; }
        float forward();
        float f(float a, float b) { return 10 * a + b; }
        float f(S a, float b) { return f(a.m, b); }
        float add(inout float a, float b) { return a = f(a, b); }
        void store(inout float a, float b) { a = f(a, b); }
        float forward() { return next(); })";
    for (const auto& [statements, expected] : std::vector<std::pair<std::string, float>>{
             {"r = f(g, next());", 12},
             {"r = f(next(), g);", 22},
             {"r = f(g, forward());", 12},
             {"r = f(s, next());", 12},
             {"r = f(x, ++x);", 12},
             {"r = f(x, x = 5);", 15},
             {"r = f((r, x), f(x, ++x));", 22},
             {"r = f(x, add(x, 2));", 22},
             {"r = f(x, modf(7.5 * x, x));", 10.5},
             {"r = add(g, next()) + g;", 24},
             {"store(a[i++], a[1]++ + i); r = a[1] + 100 * i;", 246},
             {"store(a[i], i--); r = a[1] + 100 * a[0];", 341},
             {"r = g + 10 * next();", 21},
             {"r = dot(vec3(g, next(), g), vec3(100, 10, 1));", 122},
             {"r = min(g, next());", 1},
             {"float b[] = {g, next()}; r = f(b[0], b[1]);", 12},
         })
        EXPECT_EQ(
            ShaderRun(make_glsl_source(globals +
                                       "void main() { float x = v.x, r = 0, a[] = {3, 4}; int i = int(x);"
                                       "s.m = g = x;" +
                                       statements + " color.x = r; }"))
                .run({1})
                .get_color()[0],
            expected)
            << statements;
}

TEST(GlslDialects, ShaderWithoutVersionCanBeWebGl) {
    const std::string header = "#extension GL_OES_standard_derivatives : enable\nprecision highp float;\n";
    EXPECT_EQ(
        ShaderRun(
            create_raw_source(
                header + "varying float x; float y = 2.0 * x; void main() { gl_FragColor = vec4(dFdx(y)); }"))
            .run_on_lane_indices()
            .get_color()[0],
        2);
    EXPECT_THAT(get_compile_error(create_raw_source(header + "void main() { tint; }")),
                StartsWith("test.frag:3: 'tint'"));
}

TEST(GlslDialects, OpenGlInterfacesPassValidation) {
    EXPECT_EQ(
        ShaderRun(
            make_glsl_source(
                "uniform bool b = true; uniform U { float x; }; void main() { color.x = b ? x + 2 : 0; }"))
            .run_on_lane_indices()
            .get_color()[0],
        2);
    const ShaderSource source =
        create_raw_source("#version 150 compatibility\nvoid main() { gl_Position = vec4(1); }");
    EXPECT_NO_THROW(compile_shader(source, Stage::Vertex, CompilerConfig()));
}

TEST(GlslLocations, OutputsAreAssignedBySizeThenDeclarationOrder) {
    ShaderRun run(create_raw_source(R"(#version 330
        out vec4 unused; out vec4 a; layout(location = 1) out vec4 b; out vec4 c; out vec4 d[2];
        void main() { d[1] = vec4(5); d[0] = vec4(4); c = vec4(3); b = vec4(2); a = vec4(1); })"));
    run.run_on_lane_indices();
    std::vector<float> targets(5);
    for (int target = 0; target < 5; ++target)
        targets[target] = run.outputs.at(run.program.header.color_row[target]).get_float(0);
    EXPECT_THAT(targets, testing::ElementsAre(1, 2, 4, 5, 3));
}

TEST(GlslLocations, AttributesAreAssignedBySizeThenDeclarationOrder) {
    const ShaderSource source = create_raw_source(R"(#version 330
        in vec4 a; in vec4 unused; in vec4 b; layout(location = 2) in vec4 c; in mat2 d;
        void main() { gl_Position = c + b + a + vec4(d); })");
    std::map<std::string, int> locations;
    for (const AttributeInfo& attribute : compile_shader(source, Stage::Vertex, CompilerConfig()).attributes)
        locations[attribute.name] = attribute.location;
    EXPECT_EQ(locations, (std::map<std::string, int>{{"d", 0}, {"c", 2}, {"a", 3}, {"b", 4}}));
}

}  // namespace
}  // namespace trilife
