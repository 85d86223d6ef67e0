// A model's probabilities, laid out for the forward-backward algorithm (Rabiner 1989).
//
// Forward weights are a belief times a factor, which is renewed only when it nears underflow, so
// most steps need no division and no logarithm. Backward weights are scaled so that their product
// with the forward ones is the posterior. Dense transitions go through the SIMD kernels; sparse
// ones are walked as they are stored.
#pragma once

#include <vector>

#include "fitting/coded_log.hpp"
#include "kernels/markov_steps.hpp"

namespace pinch {

inline bool is_forbidden(const ModelData& model, std::size_t row) {
  return !model.forbidden.empty() && model.forbidden[row];
}

/// Whether the transitions go through the SIMD kernels.
bool is_dense(const ModelData& model, const CodedLog& log);

/// How often the log is expected to have used each probability.
struct Counts {
  std::vector<double> start;
  AlignedDoubles flows;   ///< See `MarkovChain::transition_count`.
  AlignedDoubles visits;  ///< A row for each symbol, over the state reached.

  AlignedDoubles
      departures;  ///< A row for each outcome, over the state left; empty without evidence.

  void add(const Counts& more);
};

/// The forward weights of a stretch of an episode. Each thread needs its own.
struct Trellis {
  AlignedDoubles weights;      ///< A row for before each step, and one for after the last.
  std::vector<double> scales;  ///< What each step was multiplied by.
  AlignedDoubles backward;     ///< One row.
  AlignedDoubles arrivals;     ///< A row for each step of a block.
  AlignedDoubles leaving;      ///< Likewise.
  std::vector<std::vector<std::size_t>> offsets;  ///< Those rows, by action.
};

class MarkovChain {
 public:
  /// All must outlive it. `evidence` has the chance of each of the
  /// log's outcomes in each state; without it, rewards are no part of the likelihood.
  MarkovChain(const ModelData& model, const CodedLog& log, std::span<const double> evidence = {});

  std::size_t stride() const { return stride_; }

  /// The size of `no_counts` for such a model. The chain itself takes at most twice that.
  static std::size_t bytes_of_counts(const ModelData& model, const CodedLog& log);
  Counts no_counts() const;

  /// Makes room for this many steps, and puts the start in the first row.
  void begin(Trellis& trellis, std::size_t steps) const;

  /// Fills the rows after the first, and returns the logarithm of the factor that the weights have
  /// lost. Throws an `InputError` at a step that is impossible.
  double forward(StepRange steps, Trellis& trellis) const;

  /// Takes `trellis.backward` from after the steps to before them, and adds to the counts.
  void backward(StepRange steps, Trellis& trellis, Counts& counts) const;

  /// For an entry of the model's transitions, in that row.
  double transition_count(const Counts& counts, std::size_t row, const Entry& entry) const;
  double emission_count(const Counts& counts, Index action, Index state, Index observation) const;

 private:
  /// A forbidden action leads nowhere, so taking it rules the state out.
  SparseView transitions(std::size_t action, std::size_t state) const {
    const std::size_t row = action * states_ + state;
    return is_forbidden(*model_, row) ? SparseView() : model_->transitions.row(row);
  }
  [[noreturn]] void fail(std::size_t step, const double* weights) const;
  std::size_t position(const Entry& entry) const {
    return static_cast<std::size_t>(&entry - model_->transitions.row(0).data());
  }
  MarkovRun run_of(StepRange steps, std::size_t first_row, Trellis& trellis) const;
  std::size_t sparse_forward(const MarkovRun& run, std::size_t first) const;
  void sparse_backward(const MarkovRun& run, const BackwardRows& rows, Counts& counts) const;
  void add_flows(const MarkovRun& run, Trellis& trellis, Counts& counts) const;

  const ModelData* model_;
  const CodedLog* log_;
  std::size_t states_;
  std::size_t stride_;
  bool dense_;
  MarkovSteps kernels_;
  std::span<const double> evidence_;
  AlignedDoubles emissions_;  ///< A row for each symbol.
  AlignedDoubles matrices_;   ///< One for each action, if they are dense.
  AlignedDoubles transposed_;
};

}  // namespace pinch
