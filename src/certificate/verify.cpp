#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "certificate/proofs.hpp"
#include "certificate/rounding.hpp"
#include "certificate/structure.hpp"
#include "model/shielded_model.hpp"
#include "pinch/certificate.hpp"

namespace pinch {
namespace {

/// The total weight of so many steps, allowing for rows that sum to a little over one.
std::vector<double> weights_of_steps(const Model& model, const Policy& policy) {
  const proof::RoundUp rounding;
  double moved = 1;
  double seen = 1;
  for (Index action = 0; action < model.actions(); ++action) {
    for (Index state = 0; state < model.states(); ++state) {
      moved = std::max(moved, sum(model.transitions(action, state)));
      seen = std::max(seen, sum(model.emissions(action, state)));
    }
  }
  const double growth = model.discount() * moved * seen;
  if (!policy.finite && model.discount() == 1) return {kInfinity};
  if (!policy.finite && growth >= 1) throw Refuted("the discount leaves the value unbounded");
  std::vector<double> weights{policy.finite ? 1 : 1 / -(growth - 1)};
  while (weights.size() < policy.stages.size()) weights.push_back(1 + growth * weights.back());
  return weights;
}

/// The size of the values that get rounded, which a start worth about zero does not show, and a
/// huge penalty would overstate.
double typical_size(const Certificate& certificate) {
  std::vector<double> sizes;
  for (const double value : certificate.corners) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return 0;
  const auto quartile = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 4);
  std::nth_element(sizes.begin(), quartile, sizes.end());
  return std::max({*quartile, std::abs(certificate.lower), std::abs(certificate.upper)});
}

/// The proofs read one set of tables, in which a forbidden action must be a twin of an allowed one.
void require_plain_tables(const Model& model) {
  if (model.changes()) throw Refuted("a certificate cannot cover changes by step");
  if (model.has_forbidden_actions() && !needs_no_shield(model, Shield(model))) {
    throw Refuted("a certificate cannot cover these forbidden actions");
  }
}

}  // namespace

Proven verify(const Model& model, const Certificate& certificate) {
  require_plain_tables(model);
  check_structure(model, certificate);
  const std::vector<double> steps = weights_of_steps(model, certificate.policy);
  // Without a discount no miss can be charged, and all that is let pass is rounding.
  const bool total = steps.back() == kInfinity;
  const double rounding = 1e-11 * typical_size(certificate) * (total ? 1 : steps.back());
  const double allowed = std::max(0.005 * (certificate.upper - certificate.lower), rounding);
  const double small = total ? rounding / 100 : allowed / 2 / steps.back();
  const Proven proven{proof::prove_lower(model, certificate, steps, small),
                      proof::prove_upper(model, certificate, steps, small)};
  if (proven.lower < certificate.lower - allowed || proven.upper > certificate.upper + allowed) {
    throw Refuted(fmt::format("it claims a maximised value from {} to {}, but proves {} to {}",
                              certificate.lower, certificate.upper, proven.lower, proven.upper));
  }
  return proven;
}

}  // namespace pinch
