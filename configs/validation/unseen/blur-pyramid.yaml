# Three downsampling and two upsampling passes in half precision, and a tone mapping.
target: {width: 512, height: 384}
meshes:
  sheet:
    grid: [1, 1]
textures:
  bricks: {file: ../scenes/assets/bricks1024.png}
images:
  half: {width: 256, height: 192, format: rgba16f}
  quarter: {width: 128, height: 96, format: rgba16f}
  eighth: {width: 64, height: 48, format: rgba16f}
programs:
  filter:
    vertex: |
      #version 330 core
      in vec3 position;
      in vec2 uv;
      out vec2 st;
      void main() {
          st = uv;
          gl_Position = vec4(position.xy, 0.0, 1.0);
      }
    fragment: |
      #version 330 core
      in vec2 st;
      uniform sampler2D source;
      uniform float radius;
      out vec4 color;
      void main() {
          vec2 d = vec2(radius, -radius);
          color = 0.5 * texture(source, st) + 0.125 * (texture(source, st + d.xx) + texture(source, st + d.xy)
                                                       + texture(source, st + d.yx) + texture(source, st + d.yy));
      }
  tone:
    vertex: |
      #version 330 core
      in vec3 position;
      in vec2 uv;
      out vec2 st;
      void main() {
          st = uv;
          gl_Position = vec4(position.xy, 0.0, 1.0);
      }
    fragment: |
      #version 330 core
      in vec2 st;
      uniform sampler2D source, glow;
      out vec4 color;
      void main() {
          vec3 sum = texture(source, st).rgb + texture(glow, st).rgb;
          color = vec4(pow(sum / (1.0 + sum), vec3(0.4545)), 1.0);
      }
commands:
- pass:
    color: [half]
- draw:
    program: filter
    mesh: sheet
    textures: {source: bricks}
    uniforms: {radius: 0.002}
- pass:
    color: [quarter]
- draw:
    program: filter
    mesh: sheet
    textures: {source: half}
    uniforms: {radius: 0.004}
- pass:
    color: [eighth]
- draw:
    program: filter
    mesh: sheet
    textures: {source: quarter}
    uniforms: {radius: 0.008}
- pass:
    color: [quarter]
- draw:
    program: filter
    mesh: sheet
    textures: {source: eighth}
    uniforms: {radius: 0.016}
- pass:
    color: [half]
- draw:
    program: filter
    mesh: sheet
    textures: {source: quarter}
    uniforms: {radius: 0.008}
- {pass: target}
- draw:
    program: tone
    mesh: sheet
    textures: {source: bricks, glow: half}
