// Turns the state of a search into a certificate, at the end and at checkpoints.
#pragma once

#include "pinch/certificate.hpp"
#include "solvers/pinch/search_state.hpp"

namespace pinch::pinching {

/// A certificate without its policy and lower bound. The graph's weights must account for its
/// values.
Certificate upper_half(SearchState& state);

class Certifier {
 public:
  explicit Certifier(SearchState& state) : state_(state) {}

  /// Makes the bounds provable if they seem to have met the gap, and saves a checkpoint if due.
  void after_round(const std::function<Policy()>& policy);

  /// The share of its usual work that a round should do, to fit between checkpoints.
  double pace() const { return pace_; }

  /// A guess at how long making and saving a certificate would take now.
  double seconds_needed() const;

  /// Leaves the upper bound as the certificate proves it.
  Certificate proven_upper_half();

 private:
  void make_provable();

  SearchState& state_;
  Index proven_round_ = kNone;
  double proven_points_ = 1;
  double proving_seconds_ = 0;
  double round_ended_ = 0;
  double checkpointed_ = 0;
  double pace_ = 1;
};

}  // namespace pinch::pinching
