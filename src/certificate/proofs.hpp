// The two halves of the proof. `steps` has the total weight of the rewards to come at each stage,
// and `small` is the miss per step that need not be repaired. Both throw `Refuted`.
#pragma once

#include <vector>

#include "pinch/certificate.hpp"

namespace pinch::proof {

double prove_lower(const Model& model, const Certificate& certificate,
                   const std::vector<double>& steps, double small);

double prove_upper(const Model& model, const Certificate& certificate,
                   const std::vector<double>& steps, double small);

}  // namespace pinch::proof
