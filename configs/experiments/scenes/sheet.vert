#version 330 core
// Maps a grid to the entire render target. Each instance is in front of the previous one.
in vec3 position;
in vec2 uv;
out vec2 st;
void main() {
    st = uv;
    gl_Position = vec4(position.xy, 0.9 - 0.001 * float(gl_InstanceID), 1.0);
}
