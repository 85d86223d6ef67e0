#include "agents/planning/search_team.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

// An agent may be wrapped in others, so the simulator has no way to hand this to it.
thread_local bool cores_shared = false;

Index team_size(const SearchSetup& setup) {
  if (!setup.options.step_seconds || cores_shared || !setup.model->traits().thread_safe) return 1;
  return static_cast<Index>(std::min<std::size_t>(thread_slots(), usable_cores()));
}

}  // namespace

CoresShared::CoresShared(bool shared) : before_(cores_shared) { cores_shared = before_ || shared; }
CoresShared::~CoresShared() { cores_shared = before_; }

Index first_allowed(const std::vector<bool>& allowed) {
  const auto first = std::find(allowed.begin(), allowed.end(), true);
  if (first == allowed.end()) {
    throw InputError("every action is forbidden in some state that the agent may be in");
  }
  return static_cast<Index>(first - allowed.begin());
}

Index SearchTeam::decide(const SearchRoot& root, Budget::Clock::time_point started,
                         Random& random) {
  first_allowed(root.allowed);
  const Index size = team_size(*setup_);
  members_.resize(size);
  for (Member& member : members_) {
    if (!member.search) member.search = make_search_();
  }
  const Word seed = size > 1 ? random() : 0;
  parallel_for(size, 1, [&](std::size_t number) {
    const CoresShared busy(true);  // A rollout's player may plan too.
    Member& member = members_[number];
    SearchTask task{root,
                    std::exchange(member.edge, std::nullopt),
                    Budget(setup_->options, started),
                    number == 0 ? random : Random(seed, number),
                    static_cast<Index>(number),
                    size};
    // A helper whose core came free too late stays out.
    member.just_searched = number == 0 || !task.budget.out_of_time();
    member.findings = member.just_searched ? member.search->run(task) : Findings();
    if (number == 0) random = task.random;
  });
  pool();
  return best_action(root);
}

void SearchTeam::pool() {
  pooled_.assign(setup_->model->actions(), {});
  for (const Member& member : members_) {
    for (Index action = 0; action < member.findings.actions.size(); ++action) {
      const ActionEstimate& found = member.findings.actions[action];
      ActionEstimate& all = pooled_[action];
      all.votes += found.votes;
      all.weight += found.weight;
      if (found.weight > 0) all.value += (found.value - all.value) * (found.weight / all.weight);
    }
  }
}

Index SearchTeam::best_action(const SearchRoot& root) const {
  const auto merit = [&](Index action) {
    const ActionEstimate& estimate = pooled_[action];
    return std::pair(estimate.votes, estimate.weight > 0 ? estimate.value : -kInfinity);
  };
  const Index favoured = members_[0].findings.favoured;
  Index best = root.allowed[favoured] ? favoured : first_allowed(root.allowed);
  for (Index action = 0; action < pooled_.size(); ++action) {
    if (root.allowed[action] && merit(action) > merit(best)) best = action;
  }
  return best;
}

std::vector<std::optional<double>> SearchTeam::action_values() const {
  std::vector<std::optional<double>> values(pooled_.size());
  for (Index action = 0; action < values.size(); ++action) {
    if (pooled_[action].weight > 0) values[action] = pooled_[action].value;
  }
  return values;
}

void SearchTeam::advance(std::optional<Edge> edge) {
  for (Member& member : members_) {
    member.edge = std::exchange(member.just_searched, false) ? edge : std::nullopt;
  }
}

}  // namespace pinch
