#version 330 core
// Shades rippled water that reflects the sky at grazing angles and is more transparent from above.
uniform vec3 eye, haze, zenith;
uniform sampler2D heights;

in vec3 world;
out vec4 result;

void main() {
    vec2 ripple = texture(heights, world.xz * vec2(9.0, 22.0)).rg - 0.5;
    vec3 ray = reflect(normalize(world - eye), normalize(vec3(ripple.x, 7.0, ripple.y)));
    float fresnel = pow(1.0 - clamp(ray.y, 0.0, 1.0), 5.0);
    result = vec4(sqrt(mix(vec3(0.01, 0.09, 0.13), mix(haze, zenith, sqrt(abs(ray.y))), fresnel)), 0.7 + 0.3 * fresnel);
}
