// DRN, the explicit format of the model checkers Storm and PRISM. docs/drn.md describes it.
#pragma once

#include <string_view>

#include "io/models/parsed_model.hpp"

namespace pinch::drn {

/// Whether the first line that is neither blank nor a `//` comment starts with `@`.
bool recognizes(std::string_view text);

/// The model whose total reward answers `options.property`.
ParsedModel read(Diagnostics& diagnostics, const ReadOptions& options);

}  // namespace pinch::drn
