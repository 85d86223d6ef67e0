#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "model/ordinary_form.hpp"
#include "pinch/belief.hpp"
#include "pinch/errors.hpp"
#include "pinch/resources.hpp"
#include "pinch/solve.hpp"
#include "solvers/automatic.hpp"
#include "solvers/cheap/cheap_bounds.hpp"
#include "solvers/controllers/bpi.hpp"
#include "solvers/controllers/memoryless.hpp"
#include "solvers/controllers/policy_iteration.hpp"
#include "solvers/exact/exact_methods.hpp"
#include "solvers/interpolating/sawtooth_iteration.hpp"
#include "solvers/interpolating/tib.hpp"
#include "solvers/interpolating/triangulation.hpp"
#include "solvers/pinch/pinch.hpp"
#include "solvers/point_based/pbvi.hpp"
#include "solvers/point_based/perseus.hpp"
#include "solvers/search/hsvi.hpp"
#include "solvers/search/sarsop.hpp"
#include "solvers/search/sawtooth_search.hpp"
#include "solvers/shared/horizon.hpp"
#include "solvers/shared/through_ordinary_form.hpp"

namespace pinch {
namespace {

std::string names_of(const std::function<bool(const MethodTraits&)>& wanted) {
  std::string names;
  for (const Method& method : all_methods()) {
    if (wanted(method.traits)) (names += names.empty() ? "" : ", ") += method.name;
  }
  return names;
}

void require(const Method& method, bool MethodTraits::*trait, std::string_view what) {
  if (method.traits.*trait) return;
  throw InputError(
      fmt::format("method {} does not take {}; these do: {}", method.name, what,
                  names_of([&](const MethodTraits& traits) { return traits.*trait; })));
}

/// What a file's reader or an option's parser would have refused, had the request come that way.
void require_sensible(const Model& model, const Request& request) {
  const Limits& limits = request.limits;
  for (const auto& [name, limit] : {std::pair{"gap", limits.gap},
                                    {"relative_gap", limits.relative_gap},
                                    {"seconds", limits.seconds}}) {
    if (!limit || *limit >= 0) continue;
    throw InputError(fmt::format("limits.{} must be at least 0, not {}", name, *limit));
  }
  for (std::size_t index = 0; index < request.terminal_values.size(); ++index) {
    const std::vector<double>& values = request.terminal_values[index];
    const auto finite = [](double value) { return std::isfinite(value); };
    if (values.size() == model.states() && std::ranges::all_of(values, finite)) continue;
    throw InputError(
        fmt::format("terminal_values[{}] must hold a finite number for each of {} states", index,
                    model.states()));
  }
  for (std::size_t index = 0; index < request.beliefs.size(); ++index) {
    check_belief(model, request.beliefs[index], fmt::format("beliefs[{}]", index));
  }
}

void require_features(const Model& model, const Method& method, const Request& request) {
  require_horizon_if_needed(model, request.horizon);
  if (model.changes() && (request.certify || request.resume)) {
    throw InputError("a certificate cannot cover changes by step");
  }
  if (!model.has_forbidden_actions() || !method.traits.other_form) return;
  throw InputError(
      fmt::format("method {} does not take forbidden actions; these do: {}", method.name,
                  names_of([](const MethodTraits& traits) { return !traits.other_form; })));
}

void check_whole_request(const Model& model, const Method& method, const Request& request) {
  require_sensible(model, request);
  require_features(model, method, request);
  if (!request.terminal_values.empty()) {
    require(method, &MethodTraits::terminal_values, "terminal values");
  }
  if (request.terminal_values.size() > 1 && (request.certify || request.resume)) {
    throw InputError("a certificate covers only one vector of terminal values");
  }
  if (request.resume && request.resume->terminal_values != first_terminal_values(request)) {
    throw InputError("the certificate to `resume` was made for other terminal values");
  }
  if (!request.beliefs.empty()) require(method, &MethodTraits::beliefs, "a set of beliefs");
  if (request.certify || request.resume)
    require(method, &MethodTraits::certificates, "certificates");
  if (request.horizon) {
    if (*request.horizon == 0) throw InputError("the horizon must be at least 1");
    require(method, &MethodTraits::horizon, "a horizon");
    // Only the search does without a few vectors per action for each step.
    if (!method.traits.certificates ||
        !(negligible_tail(model, request) || may_repeat_controller(model, request))) {
      const double per_action = 32.0 * model.states() + 8.0 * model.observations() + 256;
      require_room_for_horizon(model, request, per_action * model.actions());
    }
  } else if (model.discount() == 1 && !method.traits.undiscounted) {
    throw DiscountError(fmt::format(
        "method {} cannot take discount 1 without a horizon; give a `horizon` or a `discount` "
        "below 1, or if every run ends in an absorbing goal, use one of {}",
        method.name, names_of([](const MethodTraits& traits) { return traits.undiscounted; })));
  }
  constexpr double kLargestReward = 1e100;  // Leaves room to square a value.
  if (std::max(-model.min_reward(), model.max_reward()) > kLargestReward) {
    throw InputError(
        fmt::format("a reward is beyond {:g} in size; scale the rewards down", kLargestReward));
  }
}

}  // namespace

std::vector<Method> all_methods() {
  std::vector<Method> methods{
      automatic_method(),
      pinch_method(),
      sarsop_method(),
      hsvi_method(),
      sawtooth_search_method(),
      pbvi_method(),
      perseus_method(),
      sawtooth_method(),
      triangulation_method(),
      tib_method(),
      policy_iteration_method(),
      bpi_method(),
      memoryless_method(),
      qmdp_method(),
      fib_method(),
      blind_method(),
      baws_method(),
  };
  for (Method& method : exact_methods()) methods.push_back(std::move(method));
  return methods;
}

Method find_method(std::string_view name) {
  for (Method& method : all_methods()) {
    if (method.name == name) return std::move(method);
  }
  throw InputError(fmt::format("unknown method '{}'; the methods are {}", name,
                               names_of([](const MethodTraits&) { return true; })));
}

void check_request(const Model& model, const Method& method, const Request& request) {
  check_whole_request(model, method, with_ending_of(model, request));
}

Result solve(const Model& model, const Method& method, Request request) {
  check_request(model, method, request);
  const bool as_it_stands =
      !model.has_forbidden_actions() && (!model.changes() || method.traits.changes);
  return (as_it_stands ? run_method : run_on_ordinary_form)(
      model, method, with_ending_of(model, std::move(request)));
}

Result solve(const Model& model, Request request) {
  return solve(model, automatic_method(), std::move(request));
}

}  // namespace pinch
