#version 330 core
// Blends sand, grass, rock and snow layers by height and slope.
uniform vec3 eye, sun, haze;
uniform sampler2DArray layers;

in vec3 world, slope;
out vec4 result;

vec3 sample_layer(float layer_index, float repeats) { return texture(layers, vec3(world.xz * repeats, layer_index)).rgb; }

void main() {
    vec3 sand = sample_layer(0.0, 9.0), grass = sample_layer(1.0, 7.0), rock = sample_layer(2.0, 3.0), snow = sample_layer(3.0, 2.0);
    vec3 n = normalize(normalize(slope) + vec3(rock.r - 0.5, 0.0, rock.b - 0.5) * 1.2);
    vec3 ground = mix(vec3(0.02, 0.06, 0.015), vec3(0.17, 0.22, 0.04), smoothstep(0.35, 0.65, grass.g));
    ground = mix(vec3(0.8, 0.68, 0.42) * sand.g, ground, smoothstep(0.001, 0.005, world.y));
    ground = mix(vec3(0.42, 0.37, 0.34) * rock.g, ground, smoothstep(0.55, 0.7, n.y - 2.0 * world.y));
    ground = mix(ground, vec3(0.85), smoothstep(0.2, 0.21, world.y + 0.08 * n.y + 0.15 * (snow.g - 0.5)));

    vec3 light = ground * (vec3(1.7, 1.45, 1.1) * max(dot(n, sun), 0.0) + vec3(0.16, 0.22, 0.36) * (0.5 + 0.5 * n.y));
    vec3 view_vector = world - eye;
    result = vec4(sqrt(mix(haze * vec3(0.6, 0.72, 0.9), light, exp2(-0.13 * dot(view_vector, view_vector)))), 1.0);
}
