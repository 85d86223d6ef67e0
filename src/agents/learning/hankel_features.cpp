#include "agents/learning/hankel_features.hpp"

#include <algorithm>

namespace pinch {
namespace {

constexpr Index kLongestTest = 4;
constexpr std::size_t kMostTests = 600;
constexpr std::size_t kLeastTestCount = 200;
constexpr std::size_t kMostClasses = 600;  ///< Of each of the two kinds.
constexpr std::size_t kLeastCountForEachAction = 40;

std::vector<Index> early_moments(const Experience& experience, Index last_time) {
  std::vector<Index> moments;
  Index time = 0;
  for (Index moment = 0; moment < experience.size(); ++moment) {
    time = experience.first(moment) ? 0 : time + 1;
    if (experience.acted(moment) && time <= last_time) moments.push_back(moment);
  }
  return moments;
}

}  // namespace

HankelFeatures::HankelFeatures(const Task& task, const Experience& experience)
    : experience_(&experience),
      test_steps_(std::min(kLongestTest, task.steps / 2)),
      moments_(early_moments(experience, task.steps - test_steps_ - 1)),
      recent_(recent_observations(experience)),
      suffixes_(
          moments_, [this](Index moment, Index depth) { return experience_->past(moment, depth); },
          kMostClasses, kLeastCountForEachAction * task.actions),
      changes_(
          moments_, [this](Index moment, Index depth) { return change(moment, depth); },
          kMostClasses, kLeastCountForEachAction * task.actions),
      tests_(
          moments_,
          [this](Index moment, Index depth) {
            return depth < 2 * test_steps_ ? experience_->future(moment, depth) : kNone;
          },
          kMostTests, kLeastTestCount) {}

std::vector<HankelFeatures::Recent> HankelFeatures::recent_observations(
    const Experience& experience) {
  std::vector<Recent> all;
  Recent recent{};
  for (Index moment = 0; moment < experience.size(); ++moment) {
    const Index observation = experience.observation(moment);
    if (experience.first(moment)) recent.fill(observation);
    auto* place = std::find(recent.begin(), recent.end() - 1, observation);
    std::shift_right(recent.begin(), place + 1, 1);
    recent[0] = observation;
    all.push_back(recent);
  }
  return all;
}

/// After the different observations, the sequence goes on as the suffix does.
Index HankelFeatures::change(Index moment, Index depth) const {
  const Recent& recent = recent_[moment];
  return depth < recent.size() ? recent[depth]
                               : experience_->past(moment, depth + 1 - recent.size());
}

std::array<Index, 2> HankelFeatures::classes_of(Index moment) {
  suffixes_.find_path(moment, path_);
  const Index by_suffix = path_.back();
  changes_.find_path(moment, path_);
  return {by_suffix, suffixes_.size() + path_.back()};
}

SparseView HankelFeatures::scores(Index moment) {
  tests_.find_path(moment, path_);
  scores_.clear();
  for (std::size_t length = 0; length < path_.size(); ++length) {
    const double score = length % 2 == 0 ? 1 : experience_->reward(moment + length / 2);
    if (score != 0) scores_.push_back({path_[length], score});
  }
  return scores_;
}

}  // namespace pinch
