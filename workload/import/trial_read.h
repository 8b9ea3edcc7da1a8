#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/errors.h"

namespace trilife {

/// The exit status of trilife-model-check when an allocation fails.
inline constexpr int trial_out_of_memory_status = 3;

/// Runs a decoder in the helper executable trilife-model-check, with time and memory limits that grow
/// linearly with `input_byte_count`. For the `library_name` "Assimp", `arguments` are a path and the
/// post-processing flags. For "Draco", they are the compressed streams.
///
/// Throws InputError with `origin` if the decoder crashes or exceeds a limit. An error that the decoder
/// itself detects is not reported.
void run_trial_read(const std::string& library_name, std::vector<std::string> arguments,
                    std::uint64_t input_byte_count, const Origin& origin);

}  // namespace trilife
