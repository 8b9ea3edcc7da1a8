#version 330 core
// Covers the entire render target at the far plane.
in vec2 position, uv;
out vec2 st;

void main() {
    st = uv;
    gl_Position = vec4(position, 1.0, 1.0);
}
