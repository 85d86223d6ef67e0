#include "agents/learning/controller_gradient.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinch {

SoftController::SoftController(const Task& task, Index nodes)
    : nodes_(nodes),
      actions_(task.actions),
      observations_(task.observations),
      chances_(successors(task.observations, task.visible_values)) {}

template <typename Visit>
void SoftController::for_each_row(const Visit& visit) const {
  for (std::size_t first = 0, size = 0; first < chances_.size(); first += size) {
    size = first < nodes_ * actions_ ? actions_ : nodes_;
    visit(first, size);
  }
}

void SoftController::set_weights(std::span<const double> weights) {
  for_each_row([&](std::size_t first, std::size_t size) {
    const double highest = std::ranges::max(weights.subspan(first, size));
    double total = 0;
    for (std::size_t at = first; at < first + size; ++at) {
      total += chances_[at] = std::exp(weights[at] - highest);
    }
    for (std::size_t at = first; at < first + size; ++at) chances_[at] /= total;
  });
}

void SoftController::begin(Index visible) {
  visible_ = visible;
  steps_.clear();
  const auto first = std::span(chances_).subspan(first_nodes(), nodes_);
  beliefs_.assign(first.begin(), first.end());
}

std::span<const double> SoftController::action_chances() {
  const double* belief = &beliefs_[steps_.size() * nodes_];
  action_chances_.assign(actions_, 0);
  for (std::size_t node = 0; node < nodes_; ++node) {
    for (std::size_t action = 0; action < actions_; ++action) {
      action_chances_[action] += belief[node] * chances_[node * actions_ + action];
    }
  }
  return action_chances_;
}

void SoftController::advance(Index action, Index observation) {
  beliefs_.resize(beliefs_.size() + nodes_);
  const double* belief = &beliefs_[steps_.size() * nodes_];
  double* next = &beliefs_[(steps_.size() + 1) * nodes_];
  steps_.push_back({action, observation, action_chances_[action]});
  for (Index node = 0; node < nodes_; ++node) {
    const double posterior =
        belief[node] * chances_[node * actions_ + action] / steps_.back().chance;
    const double* row = &chances_[successors(observation, node)];
    for (std::size_t to = 0; to < nodes_; ++to) next[to] += posterior * row[to];
  }
}

// Differentiates `advance`, from the last step to the first.
void SoftController::add_gradient(std::span<const double> factors,
                                  std::span<double> gradient) const {
  std::vector<double> by_belief(nodes_);
  std::vector<double> by_posterior(nodes_);
  for (std::size_t step = steps_.size(); step-- > 0;) {
    const auto& [action, observation, chance] = steps_[step];
    const double* belief = &beliefs_[step * nodes_];
    double mean = 0;
    for (Index node = 0; node < nodes_; ++node) {
      const double posterior = belief[node] * chances_[node * actions_ + action] / chance;
      const std::size_t row = successors(observation, node);
      for (std::size_t to = 0; to < nodes_; ++to) gradient[row + to] += posterior * by_belief[to];
      by_posterior[node] =
          std::inner_product(by_belief.begin(), by_belief.end(), &chances_[row], 0.0);
      mean += posterior * by_posterior[node];
    }
    for (Index node = 0; node < nodes_; ++node) {
      const double by_joint = (by_posterior[node] - mean + factors[step]) / chance;
      gradient[node * actions_ + action] += belief[node] * by_joint;
      by_belief[node] = chances_[node * actions_ + action] * by_joint;
    }
  }
  for (std::size_t node = 0; node < nodes_; ++node)
    gradient[first_nodes() + node] += by_belief[node];
}

void SoftController::through_softmax(std::span<double> gradient) const {
  for_each_row([&](std::size_t first, std::size_t size) {
    const std::span<double> row = gradient.subspan(first, size);
    const double mean = std::inner_product(row.begin(), row.end(), &chances_[first], 0.0);
    for (std::size_t at = 0; at < size; ++at) row[at] = chances_[first + at] * (row[at] - mean);
  });
}

SparseVector SoftController::likely(std::size_t first, std::size_t size) const {
  constexpr double kLeastShareOfLikeliest = 0.01;
  const auto row = std::span(chances_).subspan(first, size);
  SparseVector chances = to_sparse(row);
  std::erase_if(chances, [least = kLeastShareOfLikeliest * std::ranges::max(row)](Entry entry) {
    return entry.value < least;
  });
  normalize(chances);
  return chances;
}

StochasticController SoftController::controller() const {
  StochasticController controller;
  controller.nodes.resize(nodes_);
  for (Index node = 0; node < nodes_; ++node) {
    std::vector<StochasticLink> links;
    links.reserve(observations_);
    for (Index observation = 0; observation < observations_; ++observation) {
      links.push_back({observation, likely(successors(observation, node), nodes_)});
    }
    for (const auto& [action, chance] : likely(node * actions_, actions_)) {
      controller.nodes[node].moves.push_back({action, chance, links});
    }
  }
  return controller;
}

}  // namespace pinch
