#version 330 core
// Shades a sky with a sun and a planar cloud layer.
uniform mat4 to_world;
uniform vec3 eye, sun, haze, zenith;
uniform sampler2D clouds;

in vec2 st;
out vec4 result;

void main() {
    vec4 far = to_world * vec4(st * 2.0 - 1.0, 1.0, 1.0);
    vec3 ray = normalize(far.xyz / far.w - eye);
    float up = max(ray.y, 0.0), glare = max(dot(ray, sun), 0.0);
    float cloud = smoothstep(0.5, 0.7, texture(clouds, ray.xz / (up + 0.08) * 0.1).r) * min(up * 9.0, 0.85);
    vec3 light = mix(mix(zenith, haze, exp2(-9.0 * up)), haze * 1.2, cloud);
    result = vec4(sqrt(light + vec3(1.0, 0.7, 0.35) * (0.25 * pow(glare, 12.0) + pow(glare, 900.0))), 1.0);
}
