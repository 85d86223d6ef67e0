#include "model/belief.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "pinch/random.hpp"

namespace pinch {
namespace {

/// Anything less has no reciprocal, and no effect on a value.
constexpr double kSmallestMass = 1e-300;

}  // namespace

std::uint64_t fingerprint(SparseView belief) {
  // Rounds to 32 bits of mantissa. Truncating would part the neighbours of numbers such as 0.5.
  constexpr std::uint64_t kDroppedBits = 20;
  std::uint64_t hash = 0;
  for (const auto& [state, mass] : belief) {
    const std::uint64_t bits = std::bit_cast<std::uint64_t>(mass) + (1U << (kDroppedBits - 1));
    hash += Random::mix((bits >> kDroppedBits) + state * 0x9e3779b97f4a7c15);
  }
  return hash;
}

void SparseAccumulator::drain(SparseVector& out) {
  const std::span<Index> touched(touched_.data(), std::exchange(count_, 0));
  if (!std::is_sorted(touched.begin(), touched.end())) {
    // Walking a well-filled range is cheaper than sorting it.
    const auto [first, last] = std::ranges::minmax(touched);
    if (last - first < 16 * touched.size()) {
      std::size_t count = 0;
      for (Index index = first; index <= last; ++index) {
        touched[count] = index;
        count += static_cast<std::size_t>(values_[index] != 0);
      }
    } else {
      std::sort(touched.begin(), touched.end());
    }
  }
  out.resize(touched.size());
  Entry* entry = out.data();
  for (const Index index : touched) *entry++ = {index, std::exchange(values_[index], 0)};
}

BeliefUpdater::BeliefUpdater(const Model& model)
    : model_(&model), next_states_(model.states()), places_(model.observations()) {}

/// Certain moves that keep the states in order need no sums, and are the rule in large models.
bool BeliefUpdater::predict_in_order(SparseView belief, Index action) {
  predicted_.resize(belief.size());
  Entry* out = predicted_.data();
  Index least = 0;
  for (const auto& [state, mass] : belief) {
    const SparseView next = model_->transitions(action, state);
    if (next.size() != 1 || next[0].index < least) return false;
    *out++ = {next[0].index, mass * next[0].value};
    least = next[0].index + 1;
  }
  return true;
}

SparseView BeliefUpdater::predict(SparseView belief, Index action) {
  if (predict_in_order(belief, action)) return predicted_;
  for (const auto& [state, mass] : belief) {
    for (const auto& [next, chance] : model_->transitions(action, state)) {
      next_states_.add(next, mass * chance);
    }
  }
  next_states_.drain(predicted_);
  return predicted_;
}

std::span<const Successor> BeliefUpdater::successors(SparseView belief, Index action) {
  predict(belief, action);
  // Counts each observation's entries, then turns the count into its next place among them all.
  observed_.clear();
  std::size_t total = 0;
  for (const Entry& next : predicted_) {
    const SparseView emissions = model_->emissions(action, next.index);
    total += emissions.size();
    for (const Entry& emission : emissions) {
      if (places_[emission.index]++ == 0) observed_.push_back(emission.index);
    }
  }
  if (!std::ranges::is_sorted(observed_)) std::ranges::sort(observed_);
  if (entries_.size() < total) entries_.resize(total);
  Index place = 0;
  for (const Index observation : observed_) place += std::exchange(places_[observation], place);

  Entry* const entries = entries_.data();
  Index* const places = places_.data();
  for (const auto [state, mass] : predicted_) {
    for (const auto [observation, chance] : model_->emissions(action, state)) {
      entries[places[observation]++] = {state, mass * chance};
    }
  }

  successors_.clear();
  Index begin = 0;
  for (const Index observation : observed_) {
    const Index end = std::exchange(places[observation], 0);
    add_successor(observation, {entries + std::exchange(begin, end), entries + end});
  }
  return successors_;
}

void BeliefUpdater::add_successor(Index observation, std::span<Entry> joint) {
  // Two sums, so that each addition need not wait for the last.
  double sums[2] = {};
  bool vanishing = false;
  for (const Entry& entry : joint) {
    sums[0] = std::exchange(sums[1], sums[0] + entry.value);
    vanishing |= entry.value <= kSmallestMass;
  }
  if (vanishing) {
    const auto vanishes = [](const Entry& entry) { return entry.value <= kSmallestMass; };
    joint = {joint.begin(), std::remove_if(joint.begin(), joint.end(), vanishes)};
    if (joint.empty()) return;
  }
  const double probability = sums[0] + sums[1];
  const double scale = 1 / probability;
  for (Entry& entry : joint) entry.value *= scale;
  successors_.push_back({observation, probability, joint});
}

Successor BeliefUpdater::successor(SparseView belief, Index action, Index observation) {
  std::size_t kept = 0;
  for (const auto [state, mass] : predict(belief, action)) {
    const double joint = mass * value_at(model_->emissions(action, state), observation);
    if (joint <= kSmallestMass) continue;
    predicted_[kept].index = state;
    predicted_[kept++].value = joint;
  }
  predicted_.resize(kept);
  return {observation, normalize(predicted_), predicted_};
}

}  // namespace pinch
