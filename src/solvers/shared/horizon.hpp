// What the methods that plan for a horizon share.
#pragma once

#include <optional>

#include "pinch/request.hpp"

namespace pinch {

/// What a request leaves open about the end of an episode, the model may state.
Request with_ending_of(const Model& model, Request request);

/// The request's horizon and first terminal values, if it has a horizon.
std::optional<RepeatedController> ending_of(const Request& request);

/// Whether one controller could serve the horizon. In a short one the last steps are too much of
/// the whole, and a certificate has a proof for each step.
bool may_repeat_controller(const Model& model, const Request& request);

/// In bytes.
std::size_t room_for_horizon(const Request& request);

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
