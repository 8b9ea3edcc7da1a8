#version 330 core
// Computes the contribution of one point light to the surface stored in the G-buffer.
uniform mat4 to_world;
uniform vec3 eye;
uniform float radius;
uniform sampler2D albedo, normals, depth;

flat in vec3 centre, power;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 window = vec3(gl_FragCoord.xy / vec2(textureSize(depth, 0)), texelFetch(depth, pixel, 0).r);
    vec4 point = to_world * vec4(window * 2.0 - 1.0, 1.0);
    vec3 world = point.xyz / point.w, to_light = centre - world;
    float distance2 = dot(to_light, to_light), attenuation = 1.0 - distance2 / (0.92 * radius * radius);
    if (attenuation <= 0.0) discard;

    vec4 surface = texelFetch(albedo, pixel, 0);
    vec3 n = texelFetch(normals, pixel, 0).xyz, l = to_light * inversesqrt(distance2);
    float highlight = pow(max(dot(n, normalize(l + normalize(eye - world))), 0.0), 80.0);
    result = vec4(power * (surface.rgb + 3.0 * surface.a * highlight) * (max(dot(n, l), 0.0) * attenuation / (0.3 + distance2)), 0.0);
}
