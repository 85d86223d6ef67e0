#include "agents/planning/scenarios.hpp"

#include <algorithm>
#include <numeric>

namespace pinch {

Scenarios::Scenarios(const GenerativeModel& model, bool only_live)
    : model_(&model),
      only_live_(only_live),
      words_(model.traits().state_words),
      seen_(model.traits().observation_words) {}

ScenarioGroup Scenarios::draw(const DrawState& draw_state, Index count, Random& random) {
  seed_ = random();
  observations_.clear();
  numbers_.resize(count);
  std::iota(numbers_.begin(), numbers_.end(), 0);
  states_.resize(count * words_);
  const double offset = random.uniform();
  for (const Index number : numbers_) {
    draw_state((number + offset) / count, Words(states_).subspan(number * words_, words_), random);
  }
  return {0, count};
}

double Scenarios::step(const ScenarioGroup& group, Index action, Index depth) {
  groups_.clear();
  keys_.clear();
  moved_.assign(states(group).begin(), states(group).end());
  destinations_.assign(group.count, kNone);
  double earned = 0;
  for (Index each = 0; each < group.count; ++each) {
    const Words state = Words(moved_).subspan(each * words_, words_);
    if (only_live_ && depth == 0 && model_->over(state)) continue;
    Random luck(seed_ + depth, numbers_[group.first + each]);
    earned += model_->step(state, action, seen_, luck);
    if (only_live_ && model_->over(state)) continue;
    destinations_[each] = group_for_seen();
    ++groups_[destinations_[each]].count;
  }

  auto end = static_cast<Index>(numbers_.size());
  for (ScenarioGroup& made : groups_) made.first = end += made.count;
  numbers_.resize(end);
  states_.resize(end * words_);
  for (Index each = group.count; each-- > 0;) {
    if (destinations_[each] == kNone) continue;
    const Index place = --groups_[destinations_[each]].first;
    numbers_[place] = numbers_[group.first + each];
    states_[place * words_] = moved_[each * words_];
    for (std::size_t word = 1; word < words_; ++word) {
      states_[place * words_ + word] = moved_[each * words_ + word];
    }
  }
  return earned;
}

Index Scenarios::group_for_seen() {
  const Word key = key_of(seen_);
  // Counting is quicker than bisection on a few keys, as it has no branch to guess wrong.
  constexpr std::size_t kFew = 32;
  const auto before = [key](const KeyedGroup& each) { return each.key < key; };
  const auto place = keys_.size() <= kFew ? keys_.begin() + std::ranges::count_if(keys_, before)
                                          : std::ranges::partition_point(keys_, before);
  if (place != keys_.end() && place->key == key) return place->group;
  const auto group = static_cast<Index>(groups_.size());
  keys_.insert(place, {key, group});
  groups_.push_back({.observation = static_cast<Index>(observations_.size())});
  observations_.insert(observations_.end(), seen_.begin(), seen_.end());
  return group;
}

const ScenarioGroup* Scenarios::find(Word key) const {
  const auto place = std::ranges::lower_bound(keys_, key, {}, &KeyedGroup::key);
  return place != keys_.end() && place->key == key ? &groups_[place->group] : nullptr;
}

bool Scenarios::allow(const ScenarioGroup& group, Index action) const {
  for (Index each = 0; model_->traits().forbids_actions && each < group.count; ++each) {
    const WordsView state = states(group).subspan(each * words_, words_);
    if (!model_->over(state) && !model_->allowed(state, action)) return false;
  }
  return true;
}

}  // namespace pinch
