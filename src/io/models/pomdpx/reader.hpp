// Reads APPL's factored XML format, POMDPX. docs/pomdpx.md lists what is accepted.
#pragma once

#include "io/models/parsed_model.hpp"

namespace pinch::pomdpx {

/// Without `flatten_if`, the model is flattened.
ParsedModel read(Diagnostics& diagnostics, const ReadOptions& options, const FlattenIf& flatten_if);

}  // namespace pinch::pomdpx
