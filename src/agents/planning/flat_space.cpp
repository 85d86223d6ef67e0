#include "agents/planning/flat_space.hpp"

#include <algorithm>

#include "agents/belief_filter.hpp"

namespace pinch {
namespace {

Index index_in(WordsView words) { return static_cast<Index>(words[0]); }

class FlatSpace final : public BeliefSpace {
 public:
  FlatSpace(const Model& model, const Guide* guide)
      : model_(&model), guide_(guide), updater_(model) {}

  SparseView successor(SparseView belief, Index action, WordsView observation) override {
    return updater_.successor(belief, action, index_in(observation)).belief;
  }
  void update(Belief& belief, Index action, WordsView observation) override {
    if (!filter_) filter_.emplace(*model_);
    filter_->reset(belief);
    filter_->update(action, index_in(observation));
    belief.assign(filter_->belief().begin(), filter_->belief().end());
  }

  bool lists_successors() const override { return true; }
  std::span<const Successor> successors(SparseView belief, Index action) override {
    return updater_.successors(belief, action);
  }

  double reward(SparseView belief, Index action) const override {
    return dot(belief, model_->rewards(action));
  }
  bool allows(SparseView, Index) const override { return true; }

  ValueBounds bounds_at(SparseView belief) override { return guide_->bounds_at(belief, scratch_); }
  std::span<const double> upper_by_action(SparseView belief) override {
    const std::span<const double> upper = guide_->upper_by_action(belief, scratch_);
    ceilings_.assign(upper.begin(), upper.end());
    return ceilings_;
  }

  DrawState sampler(SparseView belief) const override {
    return [states = Sampler(belief)](double quantile, Words state, Random&) {
      state[0] = states.pick(quantile);
    };
  }
  Belief summarize(WordsView states) const override {
    std::vector<Word> sorted(states.begin(), states.end());
    std::ranges::sort(sorted);
    Belief shares;
    for (const Word state : sorted) {
      if (shares.empty() || shares.back().index != state) {
        shares.push_back({static_cast<Index>(state), 0});
      }
      ++shares.back().value;
    }
    normalize(shares);
    return shares;
  }

 private:
  const Model* model_;
  const Guide* guide_;
  BeliefUpdater updater_;
  std::optional<BeliefFilter> filter_;
  Guide::Scratch scratch_;
  std::vector<double> ceilings_;
};

}  // namespace

FlatSimulator::FlatSimulator(const Model& model)
    : GenerativeModel({.actions = model.data().actions,
                       .discount = model.discount(),
                       .min_reward = model.min_reward(),
                       .max_reward = model.max_reward()}),
      world_(model) {}

void FlatSimulator::draw_start(Words state, Random& random) const {
  state[0] = world_.draw_start(random);
}

double FlatSimulator::step(Words state, Index action, Words observation, Random& random) const {
  const Transition next = world_.step(index_in(state), action, random);
  state[0] = next.state;
  observation[0] = next.observation;
  return next.reward;
}

bool FlatSimulator::over(WordsView state) const { return world_.over(index_in(state)); }

std::optional<double> FlatSimulator::likelihood(Index action, WordsView reached,
                                                WordsView observation) const {
  return value_at(world_.model().emissions(action, index_in(reached)), index_in(observation));
}

std::unique_ptr<BeliefSpace> make_flat_space(const Model& model, const Guide* guide) {
  return std::make_unique<FlatSpace>(model, guide);
}

}  // namespace pinch
