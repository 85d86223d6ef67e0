#pragma once

#include <string_view>

#include "pinch/names.hpp"

namespace pinch {

/// Throws an `InputError` unless the index is that of one of these, which the noun describes.
void require_among(const Names& names, Index index, std::string_view noun);

}  // namespace pinch
