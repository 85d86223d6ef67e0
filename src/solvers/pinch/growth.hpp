// Spends LPs and new points where the upper bound gives away the most.
//
// A mixture *leaks*: it hands the agent the knowledge of which point its belief came from. Weighted
// by occupancy, the leaks add up to the gap at the start, so they say where work will pay.
#pragma once

#include <optional>
#include <vector>

#include "solvers/pinch/newcomer.hpp"
#include "solvers/pinch/search_state.hpp"
#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {

/// An edge of a choice, or with `kNone` for it the choice itself, and how much work there is worth.
struct Site {
  Index point;
  Index action;
  Index edge = kNone;
  double mass = 0;
  double worth = 0;
};

enum class DiveEnd { kNear, kDistant, kCutOff };

class Growth {
 public:
  explicit Growth(SearchState& state) : state_(state), graph_(state.graph) {}

  /// The occupied edges and unexpanded choices, each worth its leak.
  std::vector<Site> find_leaks();

  /// Solves again the mixtures that have leaked most since they were last solved.
  void remix(std::vector<Site>& sites, std::size_t count);

  /// Expands the choices behind the leakiest sites, and returns them.
  std::vector<Site> widen(std::vector<Site> sites, std::size_t count);

  /// From the worthiest choices on the path, follows the greedy action and the widest weighted gap
  /// until little is left, as HSVI does. Appends the choices passed. After one that was cut off,
  /// the next goes twice as deep.
  DiveEnd dive(std::vector<Site>& path, std::size_t divers);

 private:
  /// A dive is after plans, so it keeps to beliefs that the agent can really hold.
  enum class Purpose { kWiden, kDive };

  struct Arrival {
    Belief successor;
    std::optional<Newcomer> part;  ///< To be added in its place.
  };

  Choice& choice(const Site& site) { return graph_.point(site.point).choices[site.action]; }
  SparseView successor(const Site& site);
  double edge_worth(const Site& site);
  void remix(const Site& site);
  Arrival prepare(const Site& site, Purpose purpose);
  Index admit(const Site& site, Arrival arrival);
  void expand(const Site& site);
  std::vector<Site> advance(std::vector<Site> sites, Purpose purpose);
  void settle(std::vector<Site>& heads);
  void settle_backwards(std::span<const Site> path);
  std::optional<Site> widest_edge(const Site& head, double floor);

  SearchState& state_;
  BeliefGraph& graph_;
  std::size_t deepest_dive_ = tuning::kFirstDiveDepth;
};

}  // namespace pinch::pinching
