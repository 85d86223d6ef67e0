// Checks a certificate with rounding directed against it, and shares no code with the solvers.
//
// The lower bound is the controller's value: no vector may exceed the backup of its successors. The
// upper bound rests on each action's value being convex in the belief: no bound may lie below its
// look-ahead through the weights. What either misses by rounding is charged, for every step to
// come, to the result. The model is taken as read, in doubles.
#pragma once

#include <stdexcept>

#include "certificate/certificate.hpp"

namespace pinch {

/// The certificate does not prove what it claims; the message says where.
class Refuted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Proven {
  double lower;
  double upper;
};

/// Returns the bounds that are proven, or throws `Refuted` if they miss the claimed ones by more
/// than rounding or 0.5% of the gap.
Proven verify(const Model& model, const Certificate& certificate);

}  // namespace pinch
