// Expectation-maximisation from one starting point (Baum, Petrie, Soules and Weiss 1970), with a
// table of transitions and one of observations for each action (Chrisman 1992).
//
// A probability that the start allows never falls below a floor. So whatever the log happens to
// lack stays possible, for held-out episodes and for an agent that acts on the fitted model.
//
// If the log has numbered outcomes, a reward is evidence too: it has a chance for each action,
// state left and observation.
#pragma once

#include <algorithm>
#include <vector>

#include "fitting/passes.hpp"
#include "pinch/fit.hpp"

namespace pinch {

/// The expected number of steps that used each row of the model.
struct RowVisits {
  std::vector<double> transitions;
  std::vector<double> emissions;
};

class BaumWelch {
 public:
  struct Rules {
    std::vector<ModelTable> hold;
    double prior = 0;
    double least_gain = 0;

    bool holds(ModelTable table) const { return std::ranges::count(hold, table) > 0; }
  };

  /// Scores the start. All that it is given by reference must outlive it.
  BaumWelch(ModelData start, const Rules& rules, const CodedLog& log, Passes& passes);

  /// Returns false, and changes nothing, if it is stopped.
  bool iterate(const Stop& stop);

  const ModelData& start() const { return start_; }
  /// Without outcomes, its rewards are still those of the start.
  const ModelData& model() const { return current_; }
  const RowVisits& visits() const { return visits_; }
  const std::vector<double>& trace() const { return trace_; }
  bool converged() const { return converged_; }

 private:
  double log_prior(const ModelData& model) const;
  void maximize(const MarkovChain& chain, const Counts& counts);
  void estimate_evidence(const AlignedDoubles& departures, std::size_t stride);
  void estimate_rewards(const AlignedDoubles& departures, std::size_t stride);

  const Rules* rules_;
  const CodedLog* log_;
  Passes* passes_;
  ModelData start_;
  ModelData current_;
  ModelData next_;           ///< What the counts under `current_` lead to.
  AlignedDoubles evidence_;  ///< Goes with `next_`.
  RowVisits visits_;
  std::vector<double> trace_;
  double log_posterior_ = 0;
  bool converged_ = false;
};

}  // namespace pinch
