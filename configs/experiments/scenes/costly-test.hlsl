float share;

// Returns true if the point that corresponds to `st` is in the Mandelbrot set.
bool is_in_mandelbrot_set(float2 st) {
    float2 c = st * 2.5 - float2(2, 1.25), z = c;
    [unroll] for (int i = 0; i < 64; ++i) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    return dot(z, z) < 4;
}

float4 main(float2 st : TEXCOORD0) : SV_Target {
    float4 color = 0;
#if NESTED
    if (st.y < share)
        if (is_in_mandelbrot_set(st)) color = 1;
#else
    if (st.y < share && is_in_mandelbrot_set(st)) color = 1;
#endif
    return color;
}
