#version 330 core
// Executes 16 multiply-adds in each of ROUNDS iterations.
uniform vec2 k;
in vec2 st;
out vec4 color;
void main() {
    vec4 v = vec4(st, 1.0 - st);
    for (int i = 0; i < ROUNDS; ++i) {
        v = v * k.x + k.y;
        v = v * k.x + k.y;
        v = v * k.x + k.y;
        v = v * k.x + k.y;
    }
    color = v;
}
