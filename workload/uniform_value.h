#pragma once

#include <cstdint>
#include <vector>

namespace trilife {

/// A vector of numbers that changes linearly with the frame index.
struct AnimatedVector {
    std::vector<double> start;
    std::vector<double> per_frame;  ///< Increment per frame; either empty or of the same size as `start`.

    std::vector<double> evaluate(int frame) const;
};

/// One factor of a 4x4 matrix. Angles are in degrees.
struct TransformStep {
    enum class Kind : std::uint8_t {
        Translate,
        Scale,
        RotateX,
        RotateY,
        RotateZ,
        LookAt,        ///< Arguments: eye, target, up.
        Perspective,   ///< Arguments: vertical field of view, aspect ratio, near, far.
        Orthographic,  ///< Arguments: width, height, near, far.
        Matrix
    };

    Kind kind = Kind::Matrix;
    AnimatedVector arguments;
};

/// The value of a uniform. If `steps` is empty, it is `numbers`. Otherwise it is the matrix that applies
/// `steps` in order or, if `numbers` holds a point, that point transformed by the matrix.
struct UniformValue {
    AnimatedVector numbers;
    std::vector<TransformStep> steps;
    bool is_inverted = false;

    bool is_animated() const;
    /// Returns the value in frame `frame`. A matrix is in column-major order.
    std::vector<double> evaluate(int frame) const;
};

}  // namespace trilife
