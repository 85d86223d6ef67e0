#pragma once

#include <string_view>

#include "pinch/model.hpp"

namespace pinch {

/// Throws an `InputError` unless the index is that of one of these, which the noun describes.
void require_among(const Names& names, Index index, std::string_view noun);

/// Likewise unless the model has the action, and allows it at the belief.
void require_allowed(const Model& model, SparseView belief, Index action);

}  // namespace pinch
