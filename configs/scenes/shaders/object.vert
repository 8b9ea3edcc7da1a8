#version 330 core
// Transforms a rigid object. If `mirrored` is set, reflects it in the plane y = 0.
uniform mat4 model, camera;
uniform bool mirrored;

in vec3 position, normal;
in vec2 uv;
out vec3 local, world, world_normal;
out vec2 st;

void main() {
    local = position;
    st = uv;
    world = (model * vec4(position, 1.0)).xyz;
    world_normal = mat3(model) * normal;
    gl_Position = camera * vec4(world.x, mirrored ? -world.y : world.y, world.z, 1.0);
}
