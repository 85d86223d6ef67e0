// Passes of a chain over whole episodes, in memory that hardly grows with their length.
#pragma once

#include <functional>
#include <optional>

#include "base/parallel.hpp"
#include "fitting/chain.hpp"

namespace pinch {

/// Polled from any thread; true abandons the pass. It may be empty.
using Stop = std::function<bool()>;

struct Expectation {
  double log_likelihood = 0;
  Counts counts;
};

/// Every call throws an `InputError` at the first step that the chain calls impossible.
class Passes {
 public:
  /// For chains of the shape of this model.
  Passes(const ModelData& model, const CodedLog& log, Episodes episodes);

  const Episodes& episodes() const { return episodes_; }
  std::size_t steps() const { return steps_; }
  /// About the most memory that `expect` takes.
  std::size_t bytes() const;

  double log_likelihood(const MarkovChain& chain);
  std::optional<Expectation> expect(const MarkovChain& chain, const Stop& stop);

  /// Calls `visit` with each step and the forward weights before it, in order, until `stop`.
  void filter(const MarkovChain& chain,
              const std::function<void(std::size_t, const double*)>& visit, const Stop& stop);

 private:
  struct Scratch {
    Trellis trellis;
    AlignedDoubles checkpoints;  ///< The first row of each stretch but the last.
  };

  using StretchVisitor = std::function<bool(StepRange)>;

  std::size_t stretch_steps(StepRange episode) const;
  std::optional<double> forward(const MarkovChain& chain, StepRange episode, Scratch& scratch,
                                const StretchVisitor& go_on) const;
  bool backward(const MarkovChain& chain, StepRange episode, Scratch& scratch, Counts& counts,
                const StretchVisitor& go_on) const;
  void for_each_group(const std::function<void(std::size_t, std::span<const StepRange>)>& job);

  Episodes episodes_;
  std::size_t steps_;
  std::size_t stride_;
  std::size_t bytes_of_counts_;
  /// Each group of episodes has its own counts. They depend on the log, not on the threads.
  std::vector<std::size_t> group_ends_;
  PerThread<Scratch> scratch_;
};

}  // namespace pinch
