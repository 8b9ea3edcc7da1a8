#version 420 core
#extension GL_EXT_control_flow_attributes : require
uniform sampler2DArray layers;
in vec3 world, normal;
out vec4 color;

const int LAYER = 0, PLANE = 1, COPY = 2;
const ivec3 order = ivec3(ORDER), counts = ivec3(8, 3, 3);
const vec3 tints[8] = vec3[](vec3(0.1, 0.25, 0.5), vec3(0.8, 0.7, 0.45), vec3(0.35, 0.5, 0.15), vec3(0.15, 0.35, 0.1),
                             vec3(0.4, 0.3, 0.15), vec3(0.4, 0.38, 0.36), vec3(0.6, 0.6, 0.62), vec3(1));

vec3 sharpen_weights(vec3 weights, float threshold) {
    weights = max(weights - threshold * max(weights.x, max(weights.y, weights.z)), 0.0);
    return weights / (weights.x + weights.y + weights.z);
}

vec2 project_to_plane(vec3 p, int plane) { return 3.0 * (plane == 0 ? p.yz : plane == 1 ? p.xz : p.xy); }

// Loops over dimension order[level]. The outermost CULLED levels skip iterations whose weight is zero.
#define FOR_EACH_WEIGHT(level)                                                     \
    [[unroll]] for (int i##level = 0; i##level < counts[order[level]]; ++i##level) \
        [[branch]] if (indices[order[level]] = i##level, level >= CULLED || weights[8 * order[level] + i##level] > 0.0)

void main() {
    vec3 n = normalize(normal), dx = dFdx(world), dy = dFdy(world), sum = vec3(0);
    vec3 planes = sharpen_weights(abs(n), 0.55);
    vec3 copies = sharpen_weights(1.0 + sin(9.0 * world.x + 5.0 * world.yzy + vec3(0, 2.1, 4.2)), 0.3);
    float band = clamp(3.5 + 14.0 * world.z, 0.0, 7.0), weights[24];
    for (int i = 0; i < 8; ++i) weights[8 * LAYER + i] = clamp(2.0 - 3.0 * abs(band - float(i)), 0.0, 1.0);
    for (int i = 0; i < 3; ++i) weights[8 * PLANE + i] = planes[i], weights[8 * COPY + i] = copies[i];

    ivec3 indices;
    FOR_EACH_WEIGHT(0) FOR_EACH_WEIGHT(1) FOR_EACH_WEIGHT(2) {
        precise vec3 coordinates = vec3(project_to_plane(world, indices[PLANE]) + 0.37 * float(indices[COPY]), indices[LAYER]);
        float grain = textureGrad(layers, coordinates, project_to_plane(dx, indices[PLANE]), project_to_plane(dy, indices[PLANE])).g;
        sum += tints[indices[LAYER]] * (grain * weights[indices[LAYER]] * planes[indices[PLANE]] * copies[indices[COPY]]);
    }
    color = vec4(sum * (0.8 + 1.4 * max(dot(n, vec3(-0.5, -0.3, 0.8)), 0.0)), 1);
}
