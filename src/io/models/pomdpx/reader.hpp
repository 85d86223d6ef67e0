// Reads APPL's factored XML format, POMDPX. docs/pomdpx.md lists what is accepted.
#pragma once

#include "io/models/parsed_model.hpp"

namespace pinch::pomdpx {

ParsedModel read(Diagnostics& diagnostics, const ReadOptions& options);

}  // namespace pinch::pomdpx
