#pragma once

#include <span>

#include "io/text/source.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// A model with the sizes and names that these policy files imply, and no meaningful dynamics: just
/// enough to read them by. Throws an `InputError` for a `.pg` file, which does not say.
Model model_to_fit(std::span<const Source> policies);

}  // namespace pinch
