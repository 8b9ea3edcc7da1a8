#version 330 core
uniform float share;
in vec2 st;
out vec4 color;

// Returns true if the point that corresponds to `st` is in the Mandelbrot set.
bool is_in_mandelbrot_set() {
    vec2 c = st * 2.5 - vec2(2, 1.25), z = c;
    for (int i = 0; i < 64; ++i) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    return dot(z, z) < 4;
}

void main() {
    color = vec4(0);
    if (st.y < share && is_in_mandelbrot_set()) color = vec4(1);
}
