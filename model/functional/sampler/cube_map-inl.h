// Converts between directions and cube map faces. The face order is +x -x +y -y +z -z.
#if defined(TRILIFE_SAMPLER_CUBE_MAP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILIFE_SAMPLER_CUBE_MAP_INL_H
#undef TRILIFE_SAMPLER_CUBE_MAP_INL_H
#else
#define TRILIFE_SAMPLER_CUBE_MAP_INL_H
#endif

#include "model/functional/sampler/warp_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::sampling::HWY_NAMESPACE {

/// One cube face per lane. In the face's frame, a vector is (s, t, major axis).
struct CubeFace {
    Mask is_x_major, is_y_major;  ///< Both are false if z is the major axis.
    Floats sign;

    static HWY_INLINE CubeFace from_direction(const Vector3& direction) {
        const auto& [x, y, z] = direction;
        const Mask is_not_z_major = hn::Or(hn::Abs(x) > hn::Abs(z), hn::Abs(y) > hn::Abs(z));
        const Mask is_x_major = hn::And(is_not_z_major, hn::Abs(x) > hn::Abs(y));
        const Mask is_y_major = hn::AndNot(is_x_major, is_not_z_major);
        return {
            is_x_major, is_y_major,
            select(select(is_x_major, x, select(is_y_major, y, z)) < splat(0.0F), splat(-1.0F), splat(1.0F))};
    }

    HWY_INLINE Ints get_index() const {
        return select(is_x_major, splat(0), select(is_y_major, splat(2), splat(4))) +
               select(sign < splat(0.0F), splat(1), splat(0));
    }

    HWY_INLINE Vector3 world_to_face(const Vector3& world) const {
        const auto& [x, y, z] = world;
        return {select(is_x_major, hn::Neg(sign * z), select(is_y_major, x, sign * x)),
                select(is_y_major, sign * z, hn::Neg(y)),
                sign * select(is_x_major, x, select(is_y_major, y, z))};
    }

    HWY_INLINE Vector3 face_to_world(const Vector3& local) const {
        const auto& [s, t, major] = local;
        return {select(is_x_major, sign * major, select(is_y_major, s, sign * s)),
                select(is_y_major, sign * major, hn::Neg(t)),
                sign * select(is_x_major, hn::Neg(s), select(is_y_major, t, major))};
    }

    /// Returns the face coordinates of `direction`, in [0, 1).
    HWY_INLINE Vector3 project_direction(const Vector3& direction) const {
        const auto [s, t, major] = world_to_face(direction);
        const Floats half = splat(0.5F), min_value = splat(0.0F), max_value = splat(1 - 0x1p-24F);
        return {clamp_floats(s / major * half + half, min_value, max_value),
                clamp_floats(t / major * half + half, min_value, max_value), min_value};
    }

    /// Returns the change in face coordinates for a small change `delta` of `direction`.
    HWY_INLINE Vector3 project_derivative(const Vector3& direction, const Vector3& delta) const {
        const auto [s, t, major] = world_to_face(direction);
        const auto [ds, dt, d_major] = world_to_face(delta);
        const Floats scale = splat(0.5F) / major, relative_d_major = d_major / major;
        return {(ds - s * relative_d_major) * scale, (dt - t * relative_d_major) * scale, splat(0.0F)};
    }
};

struct CubeTexel {
    Ints x, y, face;
};

/// Maps a texel that may be one step past an edge of `face` to the adjacent face. A texel past two edges does
/// not exist, and maps to a texel next to the corner.
HWY_INLINE CubeTexel wrap_to_adjacent_face(const CubeFace& face, Ints x, Ints y, int size) {
    // The unit is half a texel, measured from the cube's center, so texel centers are integers and the faces
    // are at distance `size`.
    const Mask crosses_x_edge = is_out_of_range(x, size),
               crosses_y_edge = hn::AndNot(crosses_x_edge, is_out_of_range(y, size));
    const Floats edge = splat_float(size), last = splat_float(size - 1);
    const Floats s = to_floats(x + x) - last, t = to_floats(y + y) - last;
    const Floats t_limit = select(crosses_y_edge, edge, last);
    const Vector3 world =
        face.face_to_world({clamp_floats(s, hn::Neg(edge), edge), clamp_floats(t, hn::Neg(t_limit), t_limit),
                            select(hn::Or(crosses_x_edge, crosses_y_edge), last, edge)});
    const CubeFace adjacent_face = CubeFace::from_direction(world);
    const Vector3 local = adjacent_face.world_to_face(world);
    return {hn::ShiftRight<1>(hn::ConvertTo(di, local[0] + last)),
            hn::ShiftRight<1>(hn::ConvertTo(di, local[1] + last)), adjacent_face.get_index()};
}

}  // namespace trilife::sampling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
