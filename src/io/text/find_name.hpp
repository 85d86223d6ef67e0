// Looks up what a user has called a state, action or observation.
#pragma once

#include <string_view>

#include "pinch/names.hpp"

namespace pinch {

/// Takes a name or an index. Throws an `InputError` that lists the choices.
Index find_name(const Names& names, std::string_view word, std::string_view noun);

}  // namespace pinch
