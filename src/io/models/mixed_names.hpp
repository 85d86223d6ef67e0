// APPL's view of a model: the visible and hidden parts of the state, and what is sensed besides.
#pragma once

#include "pinch/model.hpp"

namespace pinch {

/// Parts are unnamed unless the model's names are theirs joined, as the POMDPX reader joins them.
struct MixedNames {
  Names visible;
  Names hidden;
  /// Observation `o` stands for `signals[o % signals.size()]`. There are as many signals as
  /// observations unless these are numbered `x * signals.size() + signal`.
  Names signals;
};

MixedNames split_names(const Model& model);

}  // namespace pinch
