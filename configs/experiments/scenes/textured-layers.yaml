# Renders full-screen layers, each with two trilinear textures at `density` texels per pixel along each axis. A layer is
# `patches` x `patches` instances of a `cells` x `cells` grid. `instances` is the total instance count of all layers.
variables:
  width: 320
  height: 256
  samples: 1
  color: rgba8
  depth: d24s8
  texture: 256
  density: 1.25
  spare: 1       # Size of a texture that is only uploaded, never sampled
  patches: 4
  cells: 1
  instances: 40  # Gives a depth complexity of 2.5
  step: -0.2     # Depth offset between consecutive layers
  shuffle: 0     # Range of the random depth offset of each patch
  late_z: 0
  blend: {src: src_alpha, dst: one_minus_src_alpha}
  clear: {color: [0, 0, 0, 1], depth: 1, stencil: 0}
  first: []
target: {width: $width, height: $height, samples: $samples, color: $color, depth: $depth}
meshes:
  patch: {grid: [$cells, $cells], index_size: 16}
textures:
  base: {noise: {seed: 1, cells: 8}, width: $texture, height: $texture}
  light: {noise: {seed: 2, cells: 2}, width: $texture, height: $texture}
  spare: {noise: {octaves: 1}, width: $spare, height: $spare, filter: nearest}
programs:
  lit:
    defines: {LATE_Z: $late_z}
    vertex: |
      #version 330 core
      in vec2 uv;
      out vec2 st;
      void main() {
          int layer = gl_InstanceID / $patches / $patches;
          vec2 screen_uv = (uv + vec2(gl_InstanceID % $patches, gl_InstanceID / $patches % $patches)) / $patches;
          uint random = uint(gl_InstanceID + 1) * 2654435761u;
          random = (random ^ random >> 15) * 2246822519u;
          st = screen_uv * vec2($width, $height) * $density / $texture + 0.3 * layer;
          gl_Position = vec4(2 * screen_uv - 1, $step * layer + $shuffle * float(random) / 4294967296.0 + 0.01 * screen_uv.x, 1);
      }
    fragment: |
      #version 330 core
      uniform sampler2D base, light;
      in vec2 st;
      out vec4 color;
      void main() {
          color = 2 * texture(base, st) * texture(light, st);
      #if LATE_Z
          if (color.a < 0) discard;  // Never executes, but forces late Z
      #endif
      }
commands:
  - timestamp: start  # Comes first, because a timestamp waits for earlier background uploads
  - repeat: {over: {once: 1}, commands: $first}
  - clear: $clear
  - draw:
      program: lit
      mesh: patch
      instances: $instances
      textures: {base: base, light: light}
      depth: {test: less}
      blend: $blend
      sample_shading: true
  - timestamp: end  # The timestamps exclude the initial uploads, which the first frame's cycle count includes
