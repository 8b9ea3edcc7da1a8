#pragma once

#include <boost/json/object.hpp>

namespace trilife {

struct SystemConfig;

/// Prints the headline metrics of `frame`, whose number is `frame_number`, and its bottleneck if it is timed.
/// `launches` has the frame's entries of `scene.json`.
void print_summary(const SystemConfig& config, const boost::json::object& frame, int frame_number,
                   bool has_warm_up, const boost::json::array& launches, bool is_scene);

void print_result_location(const std::string& output_directory, bool is_timed);

}  // namespace trilife
