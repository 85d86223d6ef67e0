#pragma once

#include "pinch/certificate.hpp"

namespace pinch {

/// Throws `Refuted` unless every number is finite, every weight is positive, and every index is in
/// range and in order, so that the arithmetic of `verify` can take all that for granted.
void check_structure(const Model& model, const Certificate& certificate);

}  // namespace pinch
