#version 330 core
// Shades metal in the style of a CAD viewer, with a key light, a sky reflection and a specular highlight.
uniform vec3 eye, color;

in vec3 world, world_normal;
out vec4 result;

void main() {
    const vec3 key = vec3(0.28, 0.66, 0.7);
    vec3 n = normalize(world_normal), ray = reflect(normalize(world - eye), n);
    float light = 0.1 + 0.6 * max(dot(n, key), 0.0) + 0.4 * smoothstep(-0.5, 0.7, ray.y);
    result = vec4(sqrt(color * light + 0.5 * pow(max(dot(ray, key), 0.0), 30.0)), 1.0);
}
