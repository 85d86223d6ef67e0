// Writes a model as `.pomdp` or POMDPX text, with its names and at full precision, in the forms
// that pomdp-solve and APPL read too.
#pragma once

#include <string>
#include <vector>

#include "io/text/text_sink.hpp"
#include "pinch/model.hpp"

namespace pinch {

enum class ModelFormat { kPomdp, kPomdpx };

/// Returns notes on what had to be put another way. Throws an `InputError`, before writing
/// anything, if the format cannot express the model.
std::vector<std::string> write_model(const Model& model, ModelFormat format, const Drain& drain);

}  // namespace pinch
