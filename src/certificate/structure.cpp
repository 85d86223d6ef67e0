#include "certificate/structure.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "pinch/certificate.hpp"

namespace pinch {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw Refuted(std::string("it is malformed: ") + what);
}

/// Far enough below the largest double that no sum overflows.
bool moderate(double value) { return std::abs(value) < 1e200; }

bool is_share(double value) { return value > 0 && value < 2; }

template <typename Items, typename Key>
bool ascends(const Items& items, Key key) {
  return std::ranges::adjacent_find(items, std::greater_equal<>(), key) == items.end();
}

void check_node(const Model& model, const Policy& policy, const Node& node, std::size_t targets) {
  require(node.action < model.actions() && node.block < policy.blocks.size(),
          "a node's action or block is unknown");
  require(node.values.size() == policy.blocks.states(node.block).size() &&
              std::ranges::all_of(node.values, moderate),
          "a node's values do not fit its block");
  require(ascends(node.links, &Link::observation), "a node's links are out of order");
  for (const Link& link : node.links) {
    require(link.observation < model.observations() && link.node < targets, "a link leads nowhere");
  }
}

void check_policy(const Model& model, const Policy& policy) {
  require(!policy.stages.empty() && (policy.finite || policy.stages.size() == 1),
          "it has the wrong number of stages");
  require(policy.blocks.states(kWhole).size() == model.states(), "its blocks do not fit");
  std::size_t targets = policy.finite ? 0 : policy.stages[0].nodes.size();
  for (const Stage& stage : policy.stages) {
    require(!stage.nodes.empty() && moderate(stage.outside), "a stage has no nodes");
    for (const Node& node : stage.nodes) check_node(model, policy, node, targets);
    targets = stage.nodes.size();
  }
}

void check_weights(const Certificate& certificate, const Weights& weights, std::size_t stage,
                   std::size_t points) {
  for (const auto& [point, weight] : weights) {
    require(point < points && certificate.points[point].stage == stage && is_share(weight),
            "a weight is out of range, or names a point that it may not use");
  }
}

void check_points(const Model& model, const Certificate& certificate) {
  for (std::size_t index = 0; index < certificate.points.size(); ++index) {
    const Certificate::Point& point = certificate.points[index];
    require(point.stage < certificate.policy.stages.size() && !point.belief.empty() &&
                ascends(point.belief, &Entry::index) && point.belief.back().index < model.states(),
            "a point's states are out of order or range");
    require(std::ranges::all_of(point.belief, is_share, &Entry::value) &&
                std::abs(sum(point.belief) - 1) < 1e-9,
            "a point is not a belief");
    check_weights(certificate, point.origin, point.stage, index);
  }
}

void check_expansions(const Model& model, const Certificate& certificate) {
  const std::size_t corners = certificate.policy.stages.size() * model.states();
  const auto place = [](const Certificate::Expansion& each) {
    return std::pair(each.belief, each.action);
  };
  require(ascends(certificate.expansions, place), "its expansions are out of order");
  for (const auto& [belief, action, value, branches] : certificate.expansions) {
    require(belief < corners + certificate.points.size() && action < model.actions() &&
                moderate(value) && ascends(branches, &Certificate::Branch::observation),
            "an expansion is out of range");
    const std::size_t stage =
        belief < corners ? belief / model.states() : certificate.points[belief - corners].stage;
    for (const Certificate::Branch& branch : branches) {
      check_weights(certificate, branch.weights, certificate.policy.finite ? stage - 1 : 0,
                    certificate.points.size());
    }
  }
}

}  // namespace

void check_structure(const Model& model, const Certificate& certificate) {
  const std::size_t stages = certificate.policy.stages.size();
  require(moderate(certificate.lower) && moderate(certificate.upper), "a bound is not a number");
  check_policy(model, certificate.policy);
  require(certificate.corners.size() == stages * model.states() * model.actions() &&
              std::ranges::all_of(certificate.corners, moderate),
          "its corners do not fit");
  const std::vector<double>& terminal = certificate.terminal_values;
  require(terminal.empty() || (certificate.policy.finite && terminal.size() == model.states() &&
                               std::ranges::all_of(terminal, moderate)),
          "its terminal values do not fit");
  check_points(model, certificate);
  check_expansions(model, certificate);
  require(certificate.roots.size() == model.roots().size(), "its roots do not fit");
  for (const Weights& root : certificate.roots) {
    check_weights(certificate, root, stages - 1, certificate.points.size());
  }
}

}  // namespace pinch
