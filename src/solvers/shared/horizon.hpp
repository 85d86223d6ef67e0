// What the methods that plan for a horizon share.
#pragma once

#include <optional>

#include "pinch/request.hpp"

namespace pinch {

/// Throws an `InputError` if so many bytes for each step do not fit in memory.
void require_room_for_horizon(const Model& model, const Request& request, double bytes_per_step);

/// The most that everything after the horizon can add or take away, if the discount has made that
/// too small to show beside any reward. A policy for ever is then as good as one for each step.
/// A certificate is for its own horizon, so a request for one has no such tail.
std::optional<double> negligible_tail(const Model& model, const Request& request);

/// By state, the first or the greatest of the request's terminal values; empty if it has none.
std::vector<double> first_terminal_values(const Request& request);
std::vector<double> greatest_terminal_values(const Request& request);

}  // namespace pinch
