#version 330 core
// Shades glossy two-colour objects with one shadow-casting light and a procedural environment reflection.
uniform vec3 eye, lamp, haze;
uniform mat4 to_shadow_map;
uniform bool mirrored;
uniform vec3 color, second_color;
uniform vec4 pattern;  // xyz: pattern frequency along each axis; w: phase distortion by the `grain` texture
uniform vec4 finish;   // Metalness, specular exponent, opacity, and the pattern threshold for `second_color`
uniform sampler2D grain;
uniform sampler2DShadow shadow_map;

in vec3 local, world, world_normal;
in vec2 st;
out vec4 result;

float sample_shadow(vec3 point) {
    vec3 shadow_coord = (to_shadow_map * vec4(point, 1.0)).xyz;
    return 0.25 * (textureOffset(shadow_map, shadow_coord, ivec2(-1, -1)) + textureOffset(shadow_map, shadow_coord, ivec2(1, -1)) +
                   textureOffset(shadow_map, shadow_coord, ivec2(-1, 1)) + textureOffset(shadow_map, shadow_coord, ivec2(1, 1)));
}

vec3 sample_environment(vec3 ray) {
    float window = smoothstep(0.72, 0.8, dot(ray, vec3(0.8, 0.45, 0.4))) + smoothstep(0.8, 0.9, dot(ray, vec3(-0.6, 0.5, -0.62)));
    return mix(vec3(0.16, 0.11, 0.07), vec3(0.3, 0.33, 0.42), smoothstep(-0.15, 0.25, ray.y)) + window * vec3(0.9, 1.0, 1.2);
}

void main() {
    float distortion = texture(grain, st).r;
    vec3 waves = cos(local * pattern.xyz + distortion * pattern.w);
    float wave = waves.x * waves.y * waves.z - finish.w;
    vec3 base = mix(color, second_color, clamp(wave / (fwidth(wave) + 0.01 * pattern.w + 1e-5) + 0.5, 0.0, 1.0));

    vec3 n = normalize(gl_FrontFacing ? world_normal : -world_normal);
    vec3 v = normalize(vec3(eye.x, mirrored ? -eye.y : eye.y, eye.z) - world), ray = reflect(-v, n);
    float falloff = exp2(-0.028 * dot(world.xz, world.xz));  // The light falls off with distance from the origin.
    vec3 direct = vec3(1.5, 1.3, 1.05) * sample_shadow(world + n * 0.03) * max(dot(n, lamp), 0.0);
    vec3 ambient = mix(vec3(0.13, 0.1, 0.08), vec3(0.14, 0.17, 0.24), n.y * 0.5 + 0.5);
    vec3 fresnel = mix(mix(vec3(0.05), base, finish.x), vec3(1.0), 0.7 * pow(1.0 - clamp(dot(n, v), 0.0, 1.0), 4.0));
    vec3 specular = sample_environment(ray) + direct * (0.15 * finish.y * pow(max(dot(ray, lamp), 0.0), finish.y) + 0.25 * finish.x);
    float opacity = mix(finish.z, 1.0, fresnel.g);

    vec3 light = base * (1.0 - finish.x) * (direct + ambient) + specular * fresnel / opacity;
    result = vec4(mix(haze, sqrt(1.0 - exp2(-1.6 * light)), falloff), mix(1.0, opacity, falloff));
}
