#version 330 core
// Displaces a grid into a valley that widens with distance from the camera. A `relief` of 0 gives the flat water
// surface.
uniform mat4 camera;
uniform float relief;
uniform sampler2D heights;

in vec2 position;
out vec3 world, slope;

float sample_height(vec2 ground_position) {
    vec2 noise = textureLod(heights, ground_position * 0.5, 0.0).rg;
    float ridges = 1.0 - abs(2.0 * noise.g - 1.0), side = min(abs(ground_position.x + 0.12 * sin(ground_position.y * 4.0)), 0.6);
    return (noise.r - 0.56) * 0.2 + ridges * ridges * (0.42 * side + 0.16 * smoothstep(0.0, -0.9, ground_position.y)) - 0.02;
}

void main() {
    vec2 ground_position = vec2(position.x * (0.85 + 0.6 * position.y), -0.2 - position.y);
    float height = sample_height(ground_position);
    world = vec3(ground_position.x, height * relief, ground_position.y);
    slope = vec3(height - sample_height(ground_position + vec2(0.005, 0.0)), 0.005, height - sample_height(ground_position + vec2(0.0, 0.005)));
    gl_Position = camera * vec4(world, 1.0);
}
