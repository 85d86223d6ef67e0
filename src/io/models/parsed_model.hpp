#pragma once

#include <cstddef>

#include "io/models/model_file.hpp"
#include "io/text/source.hpp"

namespace pinch {

/// What the reader of one format returns, unless it throws the errors that it found.
struct ParsedModel {
  ModelData data;
  std::size_t discount_offset = 0;  ///< Where the file sets the discount, if it does.
};

}  // namespace pinch
