#include "agents/belief_tracker.hpp"

#include <algorithm>
#include <bit>

#include "pinch/random.hpp"

namespace pinch {
namespace {

constexpr std::size_t kSightings = 1 << 16;
constexpr std::size_t kMostBytes = 16 << 20;
/// Beyond this many, searching a belief's successors would cost more than it saves.
constexpr std::size_t kMostSuccessors = 64;

std::uint64_t hash(SparseView belief, Index time) {
  std::uint64_t bits = time;
  for (const auto& [state, mass] : belief) {
    bits = std::rotl(bits, 7) + (std::bit_cast<std::uint64_t>(mass) ^ state) * 0x9e3779b97f4a7c15;
  }
  return Random::mix(bits);
}

}  // namespace

BeliefTracker::BeliefTracker(const Model& model, Index first_stage)
    : filter_(model),
      first_stage_(first_stage),
      changes_(model.changes()),
      sightings_(kSightings) {}

void BeliefTracker::reset(SparseView belief, Index step) {
  filter_.reset(belief);
  step_ = step;
  stage_ = first_stage_ - std::min(step, first_stage_);
  current_ = recognize();
}

void BeliefTracker::update(Index action, Index observation) {
  if (stage_ > 0) --stage_;
  ++step_;
  const std::optional<Index> parent = current_;
  if (parent) {
    for (const KnownSuccessor& next : known_[*parent].successors) {
      if (next.observation != observation || next.action != action) continue;
      current_ = next.number;
      return;
    }
  }
  filter_.update(belief(), step_ - 1, action, observation);
  current_ = recognize();
  if (parent && current_ && known_[*parent].successors.size() < kMostSuccessors) {
    known_[*parent].successors.push_back({action, observation, *current_});
    bytes_ += sizeof(KnownSuccessor);
  }
}

std::optional<Index> BeliefTracker::recognize() {
  const SparseView belief = filter_.belief();
  const std::uint64_t bits = hash(belief, time());
  const auto check = static_cast<std::uint32_t>(bits >> 32);
  Sighting& sighting = sightings_[bits % kSightings];
  if (sighting.number) {
    const KnownBelief& known = known_[*sighting.number];
    const bool same =
        sighting.check == check && known.time == time() && std::ranges::equal(known.belief, belief);
    return same ? sighting.number : std::nullopt;
  }
  if (sighting.check == check && bytes_ < kMostBytes) {
    sighting.number = static_cast<Index>(known_.size());
    known_.push_back({Belief(belief.begin(), belief.end()), time()});
    bytes_ += sizeof(KnownBelief) + belief.size_bytes();
  }
  sighting.check = check;
  return sighting.number;
}

}  // namespace pinch
