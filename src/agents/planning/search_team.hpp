// Runs a step's search on every core that is free, and pools what the threads found.
//
// Each thread grows a tree of its own, so none waits for another. That is only for a budget of
// time: a counted budget is spent by one thread, and so gives the same action on any machine.
#pragma once

#include "agents/planning/search.hpp"

namespace pinch {

class SearchTeam {
 public:
  using MakeSearch = std::function<std::unique_ptr<Search>()>;

  /// The setup must outlive the team.
  SearchTeam(const SearchSetup& setup, MakeSearch make_search)
      : setup_(&setup), make_search_(std::move(make_search)) {}

  /// Throws an `InputError` if no action is allowed.
  Index decide(const SearchRoot& root, Budget::Clock::time_point started, Random& random);
  /// Of the last decision.
  std::vector<std::optional<double>> action_values() const;

  /// Says how the next root follows from the last; without an edge, the trees are of no more use.
  void advance(std::optional<Edge> edge);

 private:
  struct Member {
    std::unique_ptr<Search> search;
    bool just_searched = false;
    std::optional<Edge> edge;
    Findings findings;
  };

  void pool();
  Index best_action(const SearchRoot& root) const;

  const SearchSetup* setup_;
  MakeSearch make_search_;
  std::vector<Member> members_;
  std::vector<ActionEstimate> pooled_;
};

/// Throws an `InputError` if there is none.
Index first_allowed(const std::vector<bool>& allowed);

/// While it lasts, the planners on this thread leave the other cores to other episodes.
class CoresShared {
 public:
  explicit CoresShared(bool shared);
  ~CoresShared();
  CoresShared(const CoresShared&) = delete;
  CoresShared& operator=(const CoresShared&) = delete;

 private:
  bool before_;
};

}  // namespace pinch
