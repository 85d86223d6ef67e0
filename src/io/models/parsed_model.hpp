#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/text/source.hpp"
#include "pinch/factored_model.hpp"

namespace pinch {

/// What the reader of one format returns, unless it throws the errors that it found.
struct ParsedModel {
  ModelData data;
  std::size_t discount_offset = 0;  ///< Where the file sets the discount, if it does.
  std::string property;
  std::vector<std::string> property_warnings;
  std::shared_ptr<const FactoredModel> factored;  ///< If set, it stands in for the data.
};

}  // namespace pinch
