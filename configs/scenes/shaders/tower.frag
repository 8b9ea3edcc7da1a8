#version 330 core
// Shades building walls at dusk, with randomly lit windows and street lighting near the ground.
uniform vec3 eye, sun, haze, zenith;

in vec3 world;
flat in vec3 facing, traits;
out vec4 result;

void main() {
    vec2 cell = vec2(world.x * abs(facing.z) + world.z * abs(facing.x), world.y) * vec2(9.0 + 6.0 * traits.z, 9.0);
    vec2 pane = clamp((0.32 - abs(fract(cell) - 0.5)) / (fwidth(cell) + 1e-4) + 0.5, 0.0, 1.0);
    uvec2 window_hash = uvec2(ivec2(floor(cell))) * uvec2(2654435761u, 2246822519u);
    float random = float((window_hash.x ^ window_hash.y) * 3266489917u >> 24) / 255.0;

    vec3 wall = mix(vec3(0.25, 0.28, 0.36), vec3(0.5, 0.4, 0.33), traits.y);
    vec3 light = wall * (0.03 + zenith * (0.5 + facing.y) + haze * 2.0 * max(dot(facing, sun), 0.0));
    vec3 glass = random > 0.7 ? vec3(1.0, 0.6, 0.22) * (random - 0.6) * 2.2 : zenith * 0.15;
    light = mix(light, glass, pane.x * pane.y * (1.0 - abs(facing.y)));
    light += vec3(0.22, 0.09, 0.02) * exp2(-5.0 * world.y);
    vec3 view_vector = world - eye;
    result = vec4(sqrt(mix(haze * 0.8, light, exp2(-0.0011 * dot(view_vector, view_vector)))), 1.0);
}
