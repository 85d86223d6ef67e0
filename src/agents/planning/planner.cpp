#include "agents/planning/planner.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "agents/planning/aems.hpp"
#include "agents/planning/despot.hpp"
#include "agents/planning/pomcp.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

constexpr std::array<PlannerKind, 5> kKinds{{{"pomcp", make_pomcp, true},
                                             {"pomcpow", make_pomcpow, true},
                                             {"despot", make_despot},
                                             {"aems", make_aems, false, true},
                                             {"bamcp", nullptr}}};

}  // namespace

std::vector<std::string_view> Planners::names() {
  std::vector<std::string_view> names(kKinds.size());
  std::ranges::transform(kKinds, names.begin(), &PlannerKind::name);
  return names;
}

const PlannerKind& find_planner(std::string_view name) {
  const auto* found = std::ranges::find(kKinds, name, &PlannerKind::name);
  if (found != kKinds.end()) return *found;
  throw InputError(fmt::format("unknown planner '{}'; the planners are {}", name,
                               fmt::join(Planners::names(), ", ")));
}

Planner::Planner(const std::shared_ptr<const SearchSetup>& setup, const PlannerKind& kind)
    : setup_(setup), belief_(*setup), team_(*setup, [setup, &kind] { return kind.make(setup); }) {}

Index Planner::act() {
  const Budget::Clock::time_point started = Budget::Clock::now();
  return team_.decide(belief_.root(), started, random_);
}

void Planner::observe(Index action, WordsView observation) {
  const bool continuous = belief_.update(action, observation, random_);
  team_.advance(continuous ? std::optional(Edge{action, key_of(observation)}) : std::nullopt);
}

}  // namespace pinch
