// `Policy` as Python has it: together with its model.
#pragma once

#include "conversions.hpp"
#include "pinch/agent.hpp"
#include "pinch/policy_queries.hpp"

namespace pinch::python {

/// Use it only with the GIL.
class BoundPolicy {
 public:
  BoundPolicy(SharedModel model, std::shared_ptr<const Policy> policy)
      : model_(std::move(model)), policy_(std::move(policy)) {}
  BoundPolicy(SharedModel model, Policy policy)
      : BoundPolicy(std::move(model), std::make_shared<const Policy>(std::move(policy))) {}

  const SharedModel& model() const { return model_; }
  const std::shared_ptr<const Policy>& policy() const { return policy_; }
  std::optional<Index> horizon() const;

  // Each is made on first use, and kept.
  PolicyQueries& queries() const;
  const Player& usual_player() const;
  const nb::object& first_stage() const;

 private:
  SharedModel model_;
  std::shared_ptr<const Policy> policy_;
  mutable std::shared_ptr<PolicyQueries> queries_;
  mutable std::optional<Player> player_;
  mutable nb::object first_stage_;
};

}  // namespace pinch::python
