#include "workload/uniform_value.h"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>

namespace trilife {
namespace {

glm::dmat4 compute_step_matrix(const TransformStep& step, int frame) {
    using enum TransformStep::Kind;
    const std::vector<double> args = step.arguments.evaluate(frame);
    const auto get_vec3 = [&](std::size_t first) { return glm::make_vec3(&args[first]); };
    const glm::dmat4 identity(1);
    switch (step.kind) {
        case Translate: return glm::translate(identity, get_vec3(0));
        case Scale: return glm::scale(identity, args.size() == 1 ? glm::dvec3(args[0]) : get_vec3(0));
        case RotateX: return glm::rotate(identity, glm::radians(args[0]), {1, 0, 0});
        case RotateY: return glm::rotate(identity, glm::radians(args[0]), {0, 1, 0});
        case RotateZ: return glm::rotate(identity, glm::radians(args[0]), {0, 0, 1});
        case LookAt: return glm::lookAt(get_vec3(0), get_vec3(3), get_vec3(6));
        case Perspective: return glm::perspective(glm::radians(args[0]), args[1], args[2], args[3]);
        case Orthographic:
            return glm::ortho(-args[0] / 2, args[0] / 2, -args[1] / 2, args[1] / 2, args[2], args[3]);
        case Matrix: break;
    }
    return glm::make_mat4(args.data());
}

}  // namespace

std::vector<double> AnimatedVector::evaluate(int frame) const {
    std::vector<double> values = start;
    for (std::size_t i = 0; i < per_frame.size(); ++i) values[i] += frame * per_frame[i];
    return values;
}

bool UniformValue::is_animated() const {
    return !numbers.per_frame.empty() || std::ranges::any_of(steps, [](const TransformStep& step) {
        return !step.arguments.per_frame.empty();
    });
}

std::vector<double> UniformValue::evaluate(int frame) const {
    std::vector<double> values = numbers.evaluate(frame);
    if (steps.empty()) return values;
    glm::dmat4 matrix(1);
    for (const TransformStep& step : steps) matrix = compute_step_matrix(step, frame) * matrix;
    if (is_inverted) matrix = glm::inverse(matrix);
    if (values.empty()) return {glm::value_ptr(matrix), glm::value_ptr(matrix) + 16};
    const glm::dvec4 point = matrix * glm::dvec4(glm::make_vec3(values.data()), 1);
    return {point.x / point.w, point.y / point.w, point.z / point.w};
}

}  // namespace trilife
