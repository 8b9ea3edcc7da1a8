#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace trilife {

/// Calls `body` once for each SIMD target that is compiled in and that the host supports, with dispatch
/// restricted to that target.
template <class Body>
void for_each_simd_target(Body body) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        SCOPED_TRACE(hwy::TargetName(target));
        body();
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace trilife
