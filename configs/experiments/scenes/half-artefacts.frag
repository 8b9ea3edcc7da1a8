#version 310 es
precision highp float;
uniform float bit;
in vec2 st;
out vec4 color;

const float pi = 3.14159265;

// Each function returns its fp16 result in x and the fp32 reference in y. FAULT names the function to call.

// Averages 16 lights with intensities of up to 8,192. The rewrite scales each term before the sum.
vec2 sum() {
    float exact = 0.5 + 0.5 * sin(6.0 * st.x) * sin(6.0 * st.y);
    mediump float light = 8192.0 * exact, total = 0.0;
    for (int i = 0; i < 16; ++i) total += REWRITTEN ? light * (1.0 / 16.0) : light;
    float average = REWRITTEN ? total : total * (1.0 / 16.0);
    return vec2(average / 8192.0, exact);
}

// Shades a spiral that is rotated by 3,000 radians. The rewrite wraps the rotation before converting it to fp16.
vec2 angle() {
    float wrapped = mod(3000.0, 2.0 * pi), exact_phase = atan(st.y - 0.5, st.x - 0.5) + 14.0 * length(st - 0.5);
    mediump float rotation = REWRITTEN ? wrapped : 3000.0, phase = exact_phase;
    float total = rotation + phase;
    return 0.5 + 0.5 * cos(vec2(total, wrapped + exact_phase));
}

// Shades a sphere of radius 0.45 centred 100 units from the origin. The rewrite moves the centre to the origin.
vec2 origin() {
    mediump float centre = REWRITTEN ? 0.0 : 100.0;
    mediump vec2 offset = st - 0.5, position = centre + offset;
    vec2 local_position = position - centre, radius = vec2(length(local_position), length(st - 0.5)) / 0.45;
    return max(1.0 - radius * radius, 0.0);
}

// Returns the fp16 rounding error of an angle from 0 to 2 pi, with a reference of 0. The rewrite uses -pi to pi.
vec2 sign_bit() {
    float exact = atan(st.y - 0.5, st.x - 0.5) + (REWRITTEN ? 0.0 : pi);
    mediump float stored = exact;
    float widened = stored;
    return vec2(abs(widened - exact) * (bit < 0.0 ? 512.0 : 1.0), 0);
}

void main() {
    vec2 results = FAULT();
    if (bit >= 0.0 && abs(results.x - results.y) < exp2(-bit)) discard;
    color = isinf(results.x) ? vec4(1, 0, 1, 1) : vec4(results.xxx, 1);
}
