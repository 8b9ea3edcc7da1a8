#version 330 core
// Shades glTF's metallic-roughness material with two directional lights and an environment gradient, all in view space.
uniform vec4 base_color;
uniform vec3 emissive;
uniform vec4 material_factors;  // metallic, roughness, transmission, alpha cut-off
uniform vec3 map_scales;        // x scales the normal map, and y scales the occlusion map.
uniform sampler2D base_map, normal_map, metal_rough_map, occlusion_map, emissive_map, opacity_map;

in vec3 view_position;
#ifdef NORMALS
in vec3 view_normal;
#endif
#ifdef TANGENTS
in vec4 view_tangent;
#endif
#ifdef COLORS
in vec4 vertex_color;
#endif
#ifdef UV_COUNT
in vec2 st[UV_COUNT];
#endif
out vec4 result;

vec3 normalize_safe(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }

#ifdef NORMAL_UV
// Returns the tangent-space normal.
vec3 sample_normal_map() {
    vec3 texel = texture(normal_map, NORMAL_UV).NORMAL_CHANNELS.rgb;
#if defined(NORMAL_FROM_HEIGHT)
    // The slope is the height difference across one texel of level 0.
    vec2 texel_size = 1.0 / vec2(textureSize(normal_map, 0));
    return vec3(texel.r - texture(normal_map, NORMAL_UV + vec2(texel_size.x, 0.0)).r,
                texel.r - texture(normal_map, NORMAL_UV - vec2(0.0, texel_size.y)).r, 1.0);
#elif defined(NORMAL_FROM_XY)
    vec2 xy = texel.xy * 2.0 - 1.0;
    return vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
#else
    return texel * 2.0 - 1.0;
#endif
}
#endif

vec3 compute_surface_normal() {
    vec3 position_dx = dFdx(view_position), position_dy = dFdy(view_position);
#ifdef NORMALS
    float face_sign = gl_FrontFacing ? 1.0 : -1.0;
    vec3 n = normalize_safe(view_normal);
#else
    float face_sign = 1.0;
    vec3 n = normalize_safe(cross(position_dx, position_dy));
#endif
#ifdef NORMAL_UV
#ifdef TANGENTS
    vec3 t = view_tangent.xyz, b = cross(n, t) * view_tangent.w;
#else
    vec2 st_x = dFdx(NORMAL_UV), st_y = dFdy(NORMAL_UV);
    float uv_orientation = sign(st_x.s * st_y.t - st_y.s * st_x.t);
    vec3 t = (position_dx * st_y.t - position_dy * st_x.t) * uv_orientation;
    vec3 up = (position_dx * st_y.s - position_dy * st_x.s) * uv_orientation;  // The v coordinate increases downwards.
    t = normalize_safe(t - n * dot(n, t));
    vec3 b = cross(n, t);
    b *= sign(dot(b, up));
#endif
    vec3 bump = sample_normal_map();
    n = normalize_safe((t * bump.x + b * bump.y) * map_scales.x + n * bump.z);
#endif
    return n * face_sign;
}

// Adds the diffuse and GGX specular terms of a directional light to `diffuse` and `specular`.
void add_light(vec3 l, vec3 power, vec3 n, vec3 v, float roughness, inout vec3 diffuse, inout vec3 specular) {
    vec3 h = normalize(l + v);
    float a2 = roughness * roughness * roughness * roughness, nh = max(dot(n, h), 0.0), lh = dot(l, h);
    float d = nh * nh * (a2 - 1.0) + 1.0;
    vec3 irradiance = power * max(dot(n, l), 0.0);
    diffuse += irradiance;
    specular += irradiance * (a2 / (d * d * max(lh * lh, 0.1) * (4.0 * roughness * roughness + 2.0)));
}

// Returns the radiance of a bright sky above a dark floor. `blur` is the half-width of the horizon transition.
vec3 sample_environment(vec3 direction, float blur) {
    float height = direction.y + 0.25 * direction.z;
    vec3 sky = mix(vec3(0.5, 0.52, 0.56), vec3(0.42, 0.47, 0.58), height);
    return mix(vec3(0.13, 0.12, 0.11), sky, smoothstep(-blur, blur, height));
}

void main() {
    vec4 base = base_color;
#ifdef COLORS
    base *= vertex_color;
#endif
#ifdef BASE_UV
    base *= texture(base_map, BASE_UV).BASE_CHANNELS;
#endif
#ifdef OPACITY_UV
    base.a *= texture(opacity_map, OPACITY_UV).OPACITY_CHANNELS.OPACITY_COMPONENT;
#endif
    float opacity = 1.0;

#ifdef UNLIT
    vec3 light = base.rgb;
#else
    vec2 metal_rough = material_factors.xy;
#ifdef METAL_ROUGH_UV
    metal_rough *= texture(metal_rough_map, METAL_ROUGH_UV).METAL_ROUGH_CHANNELS.bg;
#endif
    float roughness = max(metal_rough.y, 0.12);
    vec3 n = compute_surface_normal(), v = normalize_safe(-view_position);
    vec3 diffuse = sample_environment(n, 1.2) * 0.7, specular = sample_environment(reflect(-v, n), 0.02 + 1.5 * roughness * roughness) * (1.4 - 0.7 * roughness);
#ifdef OCCLUSION_UV
    float ambient_occlusion = mix(1.0, texture(occlusion_map, OCCLUSION_UV).OCCLUSION_CHANNELS.r, map_scales.y);
    diffuse *= ambient_occlusion;
    specular *= ambient_occlusion;
#endif
    add_light(normalize(vec3(-0.45, 0.6, 0.66)), vec3(0.8, 0.76, 0.68), n, v, roughness, diffuse, specular);
    add_light(normalize(vec3(0.85, 0.1, 0.35)), vec3(0.14, 0.16, 0.2), n, v, roughness, diffuse, specular);

    vec3 f0 = mix(vec3(0.04), base.rgb, metal_rough.x);
    float grazing = 1.0 - clamp(dot(n, v), 0.0, 1.0);
    vec3 fresnel = f0 + (max(vec3(1.0 - roughness), f0) - f0) * (grazing * grazing * grazing * grazing);
    diffuse *= base.rgb * mix(1.0, 0.6 * roughness * roughness, metal_rough.x);  // Rough metal gets a diffuse term.
#ifdef TRANSMISSION
    // Alpha blending approximates transmission: the opacity is the fraction of light that is not transmitted.
    float transmittance = material_factors.z * (1.0 - metal_rough.x) * (1.0 - fresnel.g) * (0.5 + dot(base.rgb, vec3(0.14)));
    opacity = 1.0 - transmittance;
    diffuse *= 1.0 - transmittance;
#endif
    vec3 emission = emissive;
#ifdef EMISSIVE_UV
    emission *= texture(emissive_map, EMISSIVE_UV).EMISSIVE_CHANNELS.rgb;
#endif
    vec3 light = (diffuse + specular * fresnel + emission) / opacity;
    light -= max(light - 0.7, 0.0) * (1.0 - 0.3 / max(light - 0.4, 0.3));  // Compresses highlights towards 1.
#endif

#ifdef MASK
    if (base.a < material_factors.w) discard;
#endif
#ifdef BLEND
    opacity *= base.a;
#endif
#ifdef ENCODE_SRGB
    light = max(light, 0.0);
    light = min(light * 12.92, max(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 0.04045));
#endif
    result = vec4(light * opacity, opacity);
}
