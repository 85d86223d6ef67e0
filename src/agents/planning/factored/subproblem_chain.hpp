// A lower bound for product beliefs: the value of attending to one hidden variable at a time.
//
// A chain solves the variables' `Subproblem`s in some order, from the last to the first. Each is
// paid, on stopping, what the rest are worth from there. Since a subproblem leaves the other
// variables alone, the value of a chain at any belief follows exactly from where each of its
// controllers stops, and what it earns on the way. Good orders are found by local search.
//
// This suits models whose hidden variables stay as they are until they are acted on, as in search,
// inspection and sampling. In others the chains are worth little, and the guide drops them.
#pragma once

#include <cstdint>
#include <vector>

#include "agents/planning/factored/subproblem.hpp"
#include "base/fixed_point.hpp"

namespace pinch {

class SubproblemChains {
  struct Known {
    double value = 0;
    std::uint64_t stamp = 0;
  };

 public:
  /// Remembers values for as long as the marginals that they depend on stay the same. Each thread
  /// needs its own.
  struct Scratch {
    std::vector<double> marginals;      ///< By place.
    std::vector<Index> points;          ///< By hidden variable.
    std::vector<std::uint64_t> seen;    ///< By hidden variable, when its marginal last changed.
    std::vector<std::uint64_t> stamps;  ///< By link, the latest of those from it on.
    std::vector<Known> known;           ///< By link, then visible value.
    std::uint64_t clock = 0;
  };

  /// Takes a fixed amount of work, of a few seconds at most. The decomposition must outlive it.
  SubproblemChains(const Decomposition& parts, double discount, const Precision& precision);

  /// The first action of the best chain, and its value.
  Entry best(SparseView belief, Scratch& scratch) const;

 private:
  /// One subproblem in one chain. By node: its action or `kNone`, and where its course begins.
  struct Link {
    Index subproblem;
    bool last;
    std::vector<Index> actions;
    std::vector<Index> first_exit{0};
    std::vector<double> rewards;
    std::vector<Index> exits;
    std::vector<double> weights;
  };

  void solve_ending(double discount, double tolerance);
  Link make_link(Index subproblem, const Subproblem::Solution& solution, bool last) const;
  void refresh(SparseView belief, Scratch& scratch) const;
  double value(Index link, Index visible, Scratch& scratch) const;
  double value_after(Index link, Index visible, Scratch& scratch) const;

  const Decomposition* parts_;
  std::vector<Subproblem> subproblems_;
  /// By visible value, what the agent does and earns once it attends to no variable.
  std::vector<Index> ending_actions_;
  std::vector<double> ending_values_;
  std::vector<Link> links_;  ///< Chain after chain.
};

}  // namespace pinch
