#version 330 core
// Builds a tower that narrows with height, from one instance per storey and a final instance for the mast.
uniform mat4 camera;
uniform vec2 plot;
uniform int storeys;  // Storey count; 0 selects the bounding box, and -1 selects the ground plane.

in vec3 position, normal;
out vec3 world;
flat out vec3 facing, traits;

void main() {
    uint hash = uint(int(plot.x) * 374761393 + int(plot.y) * 668265263);
    hash = (hash ^ hash >> 13) * 1274126177u;
    traits = vec3(uvec3(hash) >> uvec3(8, 16, 24) & 255u) / 255.0;
    float height = 0.8 + (1.3 + min(-plot.y, 8.0) * 0.55) * traits.x * traits.x, mast = 0.5 * traits.x;

    vec3 size = vec3(1.45, height + mast, 1.45);
    float base = 0.0;
    if (storeys > 0) {
        float level = float(gl_InstanceID) / float(storeys);
        float width = (1.1 + 0.35 * traits.y) * (1.0 - 0.22 * floor(level * level * (1.0 + 3.0 * traits.z)));
        size = gl_InstanceID < storeys ? vec3(width, height / float(storeys), width) : vec3(0.025, mast, 0.025);
        base = level * height;
    } else if (storeys < 0) {
        size = vec3(100.0, 0.0, 100.0);
    }
    world = vec3(plot.x, base, plot.y) + (position + vec3(0.0, 0.5, 0.0)) * size;
    facing = normal;
    gl_Position = camera * vec4(world, 1.0);
}
