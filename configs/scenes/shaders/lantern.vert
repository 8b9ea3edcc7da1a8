#version 330 core
// Positions one sphere instance around each animated point light.
uniform mat4 camera;
uniform float radius, time;

in vec3 position;
flat out vec3 centre, power;

void main() {
    float light_index = float(gl_InstanceID);
    centre = vec3(1.8 * sin(light_index * 2.4 + 0.7) + 2.6 * trunc(1.4 * sin(light_index * 2.4 + 0.7)), 1.8 + 1.3 * sin(light_index * 1.7 + time + 4.0), 0.5 - light_index);
    power = mix(vec3(3.0, 1.1, 0.25), vec3(0.25, 1.2, 3.0), smoothstep(0.1, 0.6, sin(light_index * 3.9)));
    gl_Position = camera * vec4(centre + position * radius, 1.0);
}
