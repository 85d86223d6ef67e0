// What must hold for any bytes given as a policy: a clean refusal, or a policy that fits the model.
#pragma once

#include <array>

#include "fuzz/model_target.hpp"
#include "io/policies/policy_file.hpp"

namespace pinch::test {

/// A plain model and a fully observed one, each with two states and three actions.
inline const std::array<Model, 2>& policy_models() {
  const std::string shared =
      "discount: 0.5 states: left right actions: listen open-left open-right ";
  const std::string dynamics =
      "T: * uniform T: listen identity R: 1 : 0 -9 R: 2 : 0 1 R: 0 : * -1 ";
  static const std::array models{
      parse_model(shared + "observations: 2 " + dynamics + "O: * uniform O: 0 .8 .2 .2 .8", "")
          .model,
      parse_model(shared + dynamics, "").model};
  return models;
}

inline void require_fit(const Policy& policy, const Model& model) {
  require(!policy.stages.empty(), "a policy has a stage");
  if (!policy.has_vectors()) return;
  for (std::size_t at = 0; at < policy.stages.size(); ++at) {
    const bool links_outside = policy.finite && at == 0;
    const std::size_t targets = policy.stages[at == 0 ? 0 : at - 1].nodes.size();
    require(!policy.stages[at].nodes.empty(), "a stage has a node");
    for (const Node& node : policy.stages[at].nodes) {
      require(node.action < model.actions(), "an action exists");
      require(node.block < policy.blocks.size(), "a block exists");
      require(node.values.size() == policy.blocks.states(node.block).size(),
              "a vector fills its block");
      for (const Link& link : node.links) {
        require(link.observation < model.observations(), "an observation exists");
        require(links_outside || link.node < targets, "a successor exists");
      }
    }
  }
  require(!std::isnan(start_value(policy, model)), "the start has a value");
}

/// Returns whether any reader accepted the file, and throws if something is wrong with Pinch.
inline bool try_policy(const std::string& path) {
  bool accepted = false;
  const auto attempt = [&](const auto& read) {
    try {
      read();
      accepted = true;
    } catch (const InputError&) {
    }
  };
  for (const Model& model : policy_models())
    attempt([&] { require_fit(read_policy(path, model), model); });
  const Model& model = policy_models()[0];
  attempt([&] {
    for (const auto& values : read_terminal_values(path, model)) {
      require(values.size() == model.states(), "terminal values cover the states");
    }
  });
  attempt([&] {
    for (const SparseVector& belief : read_beliefs(path, model))
      require_distribution(belief, model.states());
  });
  return accepted;
}

}  // namespace pinch::test
