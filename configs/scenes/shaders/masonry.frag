#version 330 core
// Writes the albedo and normal of rough stone blocks to the G-buffer.
uniform vec4 color;  // Alpha holds the glossiness.
uniform vec3 block;  // Block size along each axis; 0 disables the joints on that axis.
uniform sampler2D grain;

in vec3 world, world_normal;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 normal;

void main() {
    vec3 n = normalize(gl_FrontFacing ? world_normal : -world_normal);
    vec4 noise = texture(grain, vec2(world.x + 0.6 * world.z, world.y + 0.8 * world.z) * 0.4) - 0.5;
    vec3 cell = world / max(block, 1e-3);
    if (abs(n.y) < 0.5) cell.xz += 0.5 * floor(cell.y);
    vec3 joints = smoothstep(0.47, 0.495, abs(fract(cell) - 0.5)) * step(0.01, block) * step(abs(n), vec3(0.9));
    float joint_factor = 1.0 - 0.7 * max(joints.x, max(joints.y, joints.z));
    albedo = vec4(color.rgb * (1.0 + 1.2 * noise.a), color.a) * joint_factor;
    normal = vec4(normalize(n + noise.rgb * mix(0.7, 0.15, color.a)), 0.0);
}
