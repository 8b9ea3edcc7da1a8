#version 330 core
// Vertex shader of the built-in material for 3D models. The loader defines the macros that each mesh and material need.
uniform mat4 to_view, projection;
uniform mat3 normal_to_view;
uniform vec3 map_scales;  // z is -1 under a mirroring transform

in vec3 position;
out vec3 view_position;
#ifdef INSTANCED
in mat4 instance_transform;
#endif
#ifdef NORMALS
in vec3 normal;
out vec3 view_normal;
#endif
#ifdef TANGENTS
in vec4 tangent;
out vec4 view_tangent;
#endif
#ifdef COLORS
in vec4 color;
out vec4 vertex_color;
#endif
#ifdef UV_COUNT
uniform mat3x2 uv_transforms[UV_COUNT];
in vec2 UV_ATTRIBUTES;
out vec2 st[UV_COUNT];
#endif

void main() {
#ifdef INSTANCED
    mat3 linear = mat3(instance_transform);
    mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
#define INSTANCE_POSITION(p) (linear * p + instance_transform[3].xyz)
#define INSTANCE_NORMAL(n) normalize(cofactors * n)
#define INSTANCE_TANGENT(t) (linear * t)
#else
#define INSTANCE_POSITION(p) p
#define INSTANCE_NORMAL(n) n
#define INSTANCE_TANGENT(t) t
#endif
    view_position = (to_view * vec4(INSTANCE_POSITION(position), 1.0)).xyz;
    gl_Position = projection * vec4(view_position, 1.0);
#ifdef NORMALS
    view_normal = normal_to_view * INSTANCE_NORMAL(normal);
#endif
#ifdef TANGENTS
    view_tangent = vec4(normalize(mat3(to_view) * INSTANCE_TANGENT(tangent.xyz)), tangent.w * map_scales.z);
#endif
#ifdef COLORS
    vertex_color = color;
#endif
#ifdef UV_COUNT
    vec2 sources[UV_COUNT] = vec2[](UV_SOURCES);
    for (int i = 0; i < UV_COUNT; ++i) st[i] = uv_transforms[i] * vec3(sources[i], 1.0);
#endif
}
