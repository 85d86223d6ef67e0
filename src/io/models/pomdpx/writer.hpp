#pragma once

#include <string>
#include <vector>

#include "io/text/text_sink.hpp"
#include "pinch/model.hpp"

namespace pinch::pomdpx {

/// See `write_model`.
std::vector<std::string> write(const Model& model, TextSink& sink);

}  // namespace pinch::pomdpx
