#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "certificate/proofs.hpp"
#include "certificate/rounding.hpp"
#include "pinch/certificate.hpp"

namespace pinch::proof {
namespace {

class UpperProof {
 public:
  UpperProof(const Model& model, const Certificate& certificate, double steps)
      : model_(model),
        proof_(certificate),
        steps_(steps),
        corners_(certificate.policy.stages.size() * model.states()),
        claims_(certificate.corners) {
    claims_.resize((corners_ + proof_.points.size()) * model.actions(), kInfinity);
    expansions_.resize(claims_.size());
    for (const Certificate::Expansion& expansion : proof_.expansions) {
      const std::size_t place = std::size_t{expansion.belief} * model.actions() + expansion.action;
      claims_[place] = std::min(claims_[place], expansion.value);
      expansions_[place] = &expansion;
    }
  }

  double prove(double small) {
    const double miss = remaining_miss(small, [&] { return pass(small); });
    const RoundUp rounding;
    Scratch scratch(model_);
    double total = 0;
    const Weights* weights = proof_.roots.data();
    for (const std::vector<Mass>& part : start_parts(model_)) {
      total += best_bound(part, proof_.policy.stages.size() - 1, *weights++, scratch);
    }
    return miss == 0 ? total : total + miss * steps_ * sum(model_.start());
  }

 private:
  struct Scratch {
    explicit Scratch(const Model& model)
        : drawn(model.states()), reached(model.states()), by_observation(model.observations()) {}

    std::vector<Mass> drawn;    ///< By state; zero between uses.
    std::vector<Mass> reached;  ///< Likewise.
    std::vector<std::vector<Mass>> by_observation;
    std::vector<Index> states;
    std::vector<Index> observations;
    std::vector<double> bounds;
  };

  const double* values_of(std::size_t belief) const { return &values_[belief * model_.actions()]; }

  /// The largest share of the weights that is sure to fit under the target.
  double draw(std::span<const Mass> target, const Weights& weights, Scratch& scratch) const {
    for (const Mass& mass : target) scratch.drawn[mass.state].state = 1;
    bool fits = true;
    for (const auto& [point, weight] : weights) {
      for (const auto& [state, mass] : proof_.points[point].belief) {
        Mass& drawn = scratch.drawn[state];
        fits = fits && drawn.state == 1;
        drawn.least = sum_down(drawn.least, product_down(weight, mass));
        drawn.most += weight * mass;
      }
    }
    if (!fits) throw Refuted("a mixture uses a state that its belief rules out");
    double share = 1;
    for (const Mass& mass : target) {
      const double drawn = scratch.drawn[mass.state].most;
      if (drawn > mass.least) share = std::min(share, -(-mass.least / drawn));
    }
    return share;
  }

  /// Leaves in `scratch.bounds` a bound on each action's value at the target.
  void interpolate(std::span<const Mass> target, std::size_t stage, const Weights& weights,
                   Scratch& scratch) const {
    const double share = draw(target, weights, scratch);
    std::vector<double>& bounds = scratch.bounds;
    bounds.assign(model_.actions(), 0);
    for (const auto& [point, weight] : weights) {
      const double* values = values_of(corners_ + point);
      for (Index action = 0; action < bounds.size(); ++action) {
        bounds[action] += weight * values[action];
      }
    }
    for (double& bound : bounds) bound *= share;
    for (const Mass& mass : target) {
      const Mass drawn = std::exchange(scratch.drawn[mass.state], {});
      const double least = std::max(0.0, sum_down(mass.least, -(share * drawn.most)));
      const double most = mass.most - product_down(share, drawn.least);
      const double* values = values_of(stage * model_.states() + mass.state);
      for (Index action = 0; action < bounds.size(); ++action) {
        bounds[action] += std::max(least * values[action], most * values[action]);
      }
    }
  }

  /// The better of what the weights give and what the corners alone give.
  double best_bound(std::span<const Mass> target, std::size_t stage, const Weights& weights,
                    Scratch& scratch) const {
    interpolate(target, stage, weights, scratch);
    const double bound = std::ranges::max(scratch.bounds);
    return weights.empty() ? bound : std::min(bound, best_bound(target, stage, {}, scratch));
  }

  void find_successors(SparseView belief, Index action, Scratch& scratch) const {
    for (const auto& [state, mass] : belief) {
      for (const auto& [next, chance] : model_.transitions(action, state)) {
        Mass& reached = scratch.reached[next];
        if (reached.most == 0) scratch.states.push_back(next);
        reached = {next, sum_down(reached.least, product_down(mass, chance)),
                   reached.most + mass * chance};
      }
    }
    for (const Index state : scratch.states) {
      const Mass reached = std::exchange(scratch.reached[state], {});
      for (const auto& [observation, chance] : model_.emissions(action, state)) {
        std::vector<Mass>& successor = scratch.by_observation[observation];
        if (successor.empty()) scratch.observations.push_back(observation);
        successor.push_back({state, product_down(reached.least, chance), reached.most * chance});
      }
    }
    scratch.states.clear();
  }

  double look_ahead(std::size_t place, Scratch& scratch) const {
    const std::size_t index = place / model_.actions();
    const auto action = static_cast<Index>(place % model_.actions());
    const Entry corner{static_cast<Index>(index % model_.states()), 1};
    const bool stored = index >= corners_;
    const SparseView belief =
        stored ? proof_.points[index - corners_].belief : SparseView(&corner, 1);
    const std::size_t stage =
        stored ? proof_.points[index - corners_].stage : index / model_.states();

    double future = 0;
    if (!proof_.policy.finite || stage > 0) {
      find_successors(belief, action, scratch);
    } else if (!proof_.terminal_values.empty()) {
      for (const auto& [state, mass] : belief) {
        future += mass * dot(model_.transitions(action, state), proof_.terminal_values);
      }
    }
    for (const Index observation : scratch.observations) {
      future +=
          best_bound(scratch.by_observation[observation], proof_.policy.finite ? stage - 1 : 0,
                     weights_for(expansions_[place], observation), scratch);
      scratch.by_observation[observation].clear();
    }
    scratch.observations.clear();
    return dot(belief, model_.rewards(action)) + model_.discount() * future;
  }

  const Weights& weights_for(const Certificate::Expansion* expansion, Index observation) const {
    if (expansion == nullptr) return no_weights_;
    const auto branch = std::ranges::lower_bound(expansion->branches, observation, {},
                                                 &Certificate::Branch::observation);
    const bool listed = branch != expansion->branches.end() && branch->observation == observation;
    return listed ? branch->weights : no_weights_;
  }

  /// Each point's bounds are the lesser of its claims and of what its origin gives.
  void derive_values() {
    const RoundUp rounding;
    Scratch scratch(model_);
    values_ = claims_;
    std::vector<Mass> target;
    double* value = values_.data() + corners_ * model_.actions();
    for (const Certificate::Point& point : proof_.points) {
      target.clear();
      for (const auto& [state, mass] : point.belief) target.push_back({state, mass, mass});
      interpolate(target, point.stage, point.origin, scratch);
      for (const double bound : scratch.bounds) {
        *value = std::min(*value, bound);
        ++value;
      }
    }
  }

  double pass(double small) {
    derive_values();
    std::vector<double> needed(claims_.size(), -kInfinity);
    PerThread<Scratch> scratches([&] { return Scratch(model_); });
    parallel_ranges(claims_.size(), 256, [&](std::size_t begin, std::size_t end) {
      const RoundUp rounding;
      for (std::size_t place = begin; place < end; ++place) {
        if (claims_[place] < kInfinity) needed[place] = look_ahead(place, scratches.local());
      }
    });

    const RoundUp rounding;
    double largest = 0;
    for (std::size_t place = 0; place < claims_.size(); ++place) {
      const double miss = needed[place] - claims_[place];
      // Without a discount, a free cycle could hold any bound below zero that needed no margin.
      const bool needs_margin = steps_ == kInfinity && claims_[place] < -small;
      if (miss < 0 || (miss == 0 && !needs_margin)) continue;
      if (needs_margin || beyond_rounding(miss, needed[place], small)) {
        throw Refuted(
            fmt::format("action {} is bounded by {} at belief {}, but its weights give {}",
                        model_.data().actions[place % model_.actions()], claims_[place],
                        place / model_.actions(), needed[place]));
      }
      if (steps_ == kInfinity) continue;
      largest = std::max(largest, miss);
      claims_[place] = needed[place];
    }
    return largest * (1 + 1e-8);  // Per unit of mass, which a point may fall just short of.
  }

  const Model& model_;
  const Certificate& proof_;
  double steps_;
  std::size_t corners_;
  /// By belief and action; infinite where a point has no expansion.
  std::vector<double> claims_;
  std::vector<const Certificate::Expansion*> expansions_;
  std::vector<double> values_;
  Weights no_weights_;
};

}  // namespace

double prove_upper(const Model& model, const Certificate& certificate,
                   const std::vector<double>& steps, double small) {
  return UpperProof(model, certificate, steps.back()).prove(small);
}

}  // namespace pinch::proof
