# Black-Scholes prices of 262,144 options at 24 volatilities.
buffers:
  options: {type: float32, count: 1048576, fill: random, seed: 7}
  prices: {type: float32, count: 262144}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 128) in;
      layout(std430) readonly buffer A { vec4 options[]; };
      layout(std430) writeonly buffer B { float prices[]; };
      uniform int steps;
      float cumulative(float x) {
          float t = 1.0 / (1.0 + 0.2316419 * abs(x));
          float series = t * (0.3193815 + t * (-0.3565638 + t * (1.781478 + t * (-1.821256 + t * 1.330274))));
          float tail = 0.3989423 * exp(-0.5 * x * x) * series;
          return x > 0.0 ? 1.0 - tail : tail;
      }
      void main() {
          vec4 option = options[gl_GlobalInvocationID.x] * vec4(25.0, 99.0, 9.0, 0.05) + vec4(5.0, 1.0, 0.25, 0.0);
          float sum = 0.0;
          for (int i = 0; i < steps; ++i) {
              float spread = (0.1 + 0.02 * float(i)) * sqrt(option.z);
              float d = (log(option.x / option.y) + option.w * option.z) / spread + 0.5 * spread;
              sum += option.x * cumulative(d) - option.y * exp(-option.w * option.z) * cumulative(d - spread);
          }
          prices[gl_GlobalInvocationID.x] = sum;
      }
commands:
- dispatch:
    program: main
    groups: [2048]
    buffers: {A: options, B: prices}
    uniforms: {steps: 24}
- barrier
