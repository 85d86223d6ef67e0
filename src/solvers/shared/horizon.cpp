#include "solvers/shared/horizon.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "solvers/default_gap.hpp"

namespace pinch {

Request with_ending_of(const Model& model, Request request) {
  const ModelData& data = model.data();
  if (!request.horizon) request.horizon = data.horizon;
  if (request.terminal_values.empty() && !data.terminal_values.empty()) {
    request.terminal_values = {data.terminal_values};
  }
  return request;
}

std::optional<RepeatedController> ending_of(const Request& request) {
  if (!request.horizon) return std::nullopt;
  return RepeatedController{*request.horizon, first_terminal_values(request)};
}

bool may_repeat_controller(const Model& model, const Request& request) {
  constexpr Index kLongestShortHorizon = 24;
  return request.horizon > kLongestShortHorizon && request.terminal_values.size() <= 1 &&
         !request.certify && !request.resume && !model.changes();
}

std::size_t room_for_horizon(const Request& request) {
  return request.limits.memory_bytes ? *request.limits.memory_bytes : usable_bytes();
}

void require_room_for_horizon(const Model& model, const Request& request, double bytes_per_step) {
  constexpr double kMegabyte = 1 << 20;
  const double needed = bytes_per_step * *request.horizon;
  const auto room = static_cast<double>(room_for_horizon(request));
  if (needed <= room) return;
  throw InputError(fmt::format(
      "a policy for each of {} steps needs at least {:.0f} MB, but the memory limit is {:.0f} MB; "
      "shorten the horizon{}",
      *request.horizon, needed / kMegabyte, room / kMegabyte,
      model.discount() < 1 ? ", or solve without one" : ""));
}

std::optional<double> negligible_tail(const Model& model, const Request& request) {
  if (!request.horizon || model.discount() == 1 || model.changes() || request.certify ||
      request.resume)
    return std::nullopt;
  const double weight = std::pow(model.discount(), *request.horizon);
  const double size = std::max(model.max_reward(), -model.min_reward()) / (1 - model.discount());
  double terminal = 0;
  for (const std::vector<double>& values : request.terminal_values) {
    for (const double value : values) terminal = std::max(terminal, std::abs(value));
  }
  const double tail = weight * (size + terminal);
  // A short horizon is cheap to plan step by step, whatever the discount.
  constexpr Index kShortHorizon = 100;
  if (*request.horizon <= kShortHorizon || tail > 1e-12 * DefaultGap(model).finest_reward())
    return std::nullopt;
  return tail;
}

std::vector<double> first_terminal_values(const Request& request) {
  return request.terminal_values.empty() ? std::vector<double>() : request.terminal_values[0];
}

std::vector<double> greatest_terminal_values(const Request& request) {
  std::vector<double> greatest = first_terminal_values(request);
  for (const std::vector<double>& values : request.terminal_values) {
    std::ranges::transform(greatest, values, greatest.begin(), std::ranges::max);
  }
  return greatest;
}

}  // namespace pinch
