#pragma once

namespace trilife {

class ParameterBase;

/// The parameters of a link, from the receiver's side. A packet holds one of `depth` credits from when it
/// leaves the sender until `latency` cycles after the receiver removes it, so n packets per cycle need a
/// depth of 2 * n * `latency`.
struct Link {
    int depth = 2;
    int latency = 1;  ///< The one-way latency in receiver cycles, at least 1.
    /// The parameter that sets `depth`, or null. The bottleneck analysis reports only links that have one.
    const ParameterBase* depth_parameter = nullptr;
};

}  // namespace trilife
