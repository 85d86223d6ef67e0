#include "solvers/pinch/certify.hpp"

#include <algorithm>
#include <utility>

#include "base/memory.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch::pinching {
namespace {

Weights stored_weights(const Mixture& mixture, Index corners, double scale) {
  Weights weights;
  for (const auto& [point, weight] : mixture.points) {
    // A weight that underflows proves nothing, and may not be stored.
    if (point < corners || weight * scale == 0) continue;
    weights.push_back({point - corners, weight * scale});
  }
  return weights;
}

}  // namespace

/// Sets the upper bound to what the present weights prove. That may be a little higher, since a
/// value stays when the mixture that gave it is replaced.
void Certifier::make_provable() {
  if (std::exchange(proven_round_, state_.round) == state_.round) return;
  constexpr int kMostSweeps = 2000;
  const double started = state_.run.seconds();
  const double tolerance = 0.01 * state_.gap;
  int sweeps = 0;
  state_.graph.solve_afresh({tolerance, [&] { return ++sweeps > kMostSweeps; }});
  state_.measure();
  proven_points_ = 1.0 + static_cast<double>(state_.graph.stored_beliefs());
  proving_seconds_ = state_.run.seconds() - started;
}

void Certifier::after_round(const std::function<Policy()>& policy) {
  // Proving whenever the graph has doubled keeps the guess at its cost fresh.
  const bool doubled = static_cast<double>(state_.graph.stored_beliefs()) > 2 * proven_points_;
  if (state_.run.close_enough(state_.bounds) || (doubled && !state_.run.cut_short())) {
    make_provable();
  }

  const Request& request = state_.run.request();
  const double now = state_.run.seconds();
  const double round_seconds = now - std::exchange(round_ended_, now);
  constexpr double kSlowestPace = 0.05;  // A round has fixed costs too.
  pace_ = std::clamp(pace_ * request.checkpoint_seconds / (4 * round_seconds + 1e-9), kSlowestPace,
                     1.0);
  const double next_chance = now + 1.5 * round_seconds + seconds_needed();
  if (next_chance < checkpointed_ + request.checkpoint_seconds || state_.run.cut_short()) return;
  Certificate checkpoint = proven_upper_half();
  checkpoint.policy = policy();
  checkpoint.lower = start_value(checkpoint.policy, state_.model);
  request.on_checkpoint(checkpoint);
  round_ended_ = checkpointed_ = state_.run.seconds();
}

double Certifier::seconds_needed() const {
  constexpr double kSecondsPerByte = 2e-9;  // To copy and write.
  const double growth = static_cast<double>(state_.graph.stored_beliefs()) / proven_points_;
  const auto bytes = static_cast<double>(state_.run.request().limits.used_bytes());
  return 1.5 * growth * proving_seconds_ + kSecondsPerByte * bytes;
}

Certificate Certifier::proven_upper_half() {
  make_provable();
  return upper_half(state_);
}

Certificate upper_half(SearchState& state) {
  BeliefGraph& graph = state.graph;
  Certificate certificate{.upper = state.upper_at_start()};
  certificate.terminal_values = first_terminal_values(state.run.request());
  std::vector<double> sums;
  for (Index id = 0; id < graph.size(); ++id) {
    Point& point = graph.point(id);
    if (id < graph.corners()) {
      certificate.corners.insert(certificate.corners.end(), graph.upper(id).begin(),
                                 graph.upper(id).end());
    } else {
      certificate.points.push_back({point.stage,
                                    {point.belief.begin(), point.belief.end()},
                                    stored_weights(point.origin, graph.corners(), 1)});
    }
    for (Index action = 0; action < point.choices.size(); ++action) {
      if (graph.expansion(id, action) == nullptr) continue;
      Choice& choice = *graph.expansion(id, action);
      Certificate::Expansion expansion{id, action, graph.value(choice, sums)};
      for (const Edge& edge : choice.edges) {
        expansion.branches.push_back(
            {edge.observation, stored_weights(edge.mixture, graph.corners(), edge.probability)});
      }
      certificate.expansions.push_back(std::move(expansion));
    }
  }
  for (const Entry& root : state.roots) {
    certificate.roots.push_back(
        stored_weights({.points = {{root.index, 1}}}, graph.corners(), root.value));
  }
  return certificate;
}

}  // namespace pinch::pinching
