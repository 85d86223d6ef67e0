#include "agents/planning/factored/product_space.hpp"

#include <algorithm>

#include "agents/planning/factored/product_guide.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

/// Keeps an ever less likely value possible.
constexpr double kFaintest = 1e-150;
constexpr double kMostListedReadings = 256;

Belief blank_belief(const Decomposition& parts, Index visible) {
  Belief belief;
  for (Index place = 0; place < parts.places(); ++place) belief.push_back({place, 0});
  belief[0].value = 1;
  belief.push_back({visible, 0});
  return belief;
}

class ProductSpace final : public BeliefSpace {
 public:
  ProductSpace(const Decomposition& parts, const ProductGuide* guide)
      : parts_(parts), guide_(guide) {
    const FactoredTables& tables = parts.tables();
    double readings = 1;
    Word bits = tables.visible_bits.empty() ? 0 : tables.visible_bits[0];
    for (BitField field : std::span(tables.fields).subspan(2 * std::size_t{tables.variables()})) {
      field.word -= 2 * tables.state_words;
      sensors_.push_back(field);
      readings *= field.size;
      bits |= field.mask << field.shift;
    }
    lists_ = readings <= kMostListedReadings && tables.observation_words == 1 && bits < kNone;
  }

  SparseView successor(SparseView belief, Index action, WordsView observation) override {
    const std::span<const VisibleMove> moves = parts_.moves(visible_part(belief), action);
    const auto move =
        std::ranges::find(moves, parts_.visible_in(observation.data()), &VisibleMove::to);
    if (move == moves.end()) return {};
    predict(belief, *move, next_);
    for (Index sensor = 0; sensor < sensors_.size(); ++sensor) {
      const Index reading = sensors_[sensor].get(observation.data());
      if (condition(next_, move->sensors[sensor], reading) == 0) return {};
    }
    return next_;
  }

  void update(Belief& belief, Index action, WordsView observation) override {
    if (!allows(belief, action)) throw InputError("that action is forbidden here");
    const SparseView next = successor(belief, action, observation);
    if (next.empty()) throw InputError("that observation cannot follow that action here");
    belief.assign(next.begin(), next.end());
  }

  bool lists_successors() const override { return lists_; }

  std::span<const Successor> successors(SparseView belief, Index action) override {
    listed_.clear();
    for (const VisibleMove& move : parts_.moves(visible_part(belief), action)) {
      const std::size_t first = listed_.size();
      predict(belief, move, add_listed(static_cast<Index>(parts_.word_of(move.to)), move.chance));
      for (Index sensor = 0; sensor < sensors_.size(); ++sensor) split(first, move, sensor);
    }
    for (std::size_t each = 0; each < listed_.size(); ++each) listed_[each].belief = stored_[each];
    std::erase_if(listed_, [](const Successor& next) { return next.probability == 0; });
    return listed_;
  }

  double reward(SparseView belief, Index action) const override {
    double total = 0;
    for (const VisibleMove& move : parts_.moves(visible_part(belief), action)) {
      total += move.chance * move.reward;
      for (const Dependence& term : move.rewards) {
        Index value = 0;
        for (const Entry& share : marginal(parts_, belief, term.variable)) {
          total += move.chance * share.value * sum(parts_.row(term, value++));
        }
      }
    }
    return total;
  }

  bool allows(SparseView belief, Index action) const override {
    return !parts_.moves(visible_part(belief), action).empty();
  }

  ValueBounds bounds_at(SparseView belief) override { return guide_->bounds_at(belief, scratch_); }
  std::span<const double> upper_by_action(SparseView belief) override {
    return guide_->upper_by_action(belief, ceilings_);
  }

  DrawState sampler(SparseView belief) const override {
    return [&parts = parts_, belief](double, Words state, Random& random) {
      std::ranges::fill(state, 0);
      state[0] = parts.word_of(visible_part(belief));
      for (Index hidden = 0; hidden < parts.hidden_variables(); ++hidden) {
        SparseView shares = marginal(parts, belief, hidden);
        // Rounding may leave the draw to the last entry, which must then be possible.
        while (shares.back().value == 0) shares = shares.first(shares.size() - 1);
        parts.field(hidden).set(state.data(), random.sample(shares) - parts.offset(hidden));
      }
    };
  }

  Belief summarize(WordsView states) const override {
    const std::size_t words = parts_.tables().state_words;
    Belief belief = blank_belief(parts_, parts_.visible_in(states.data()));
    for (Index hidden = 0; hidden < parts_.hidden_variables(); ++hidden) {
      for (std::size_t at = 0; at < states.size(); at += words) {
        ++belief[parts_.offset(hidden) + parts_.field(hidden).get(&states[at])].value;
      }
      normalize(shares_of(belief, hidden));
    }
    return belief;
  }

 private:
  std::span<Entry> shares_of(Belief& belief, Index hidden) const {
    return std::span(belief).subspan(parts_.offset(hidden), parts_.field(hidden).size);
  }

  void predict(SparseView belief, const VisibleMove& move, Belief& next) const {
    next.assign(belief.begin(), belief.end());
    next.back().index = move.to;
    for (const Dependence& change : move.changes) {
      const SparseView before = marginal(parts_, belief, change.variable);
      const std::span<Entry> after = shares_of(next, change.variable);
      for (Entry& share : after) share.value = 0;
      for (Index value = 0; value < before.size(); ++value) {
        for (const auto& [reached, chance] : parts_.row(change, value)) {
          after[reached].value += before[value].value * chance;
        }
      }
    }
  }

  /// Bayes' rule for one sensor. Returns the chance of its reading.
  double condition(Belief& belief, const Dependence& sensor, Index reading) const {
    if (sensor.variable == kNone) return value_at(parts_.row(sensor, 0), reading);
    const std::span<Entry> shares = shares_of(belief, sensor.variable);
    for (Index value = 0; value < shares.size(); ++value) {
      const double weighed = shares[value].value * value_at(parts_.row(sensor, value), reading);
      shares[value].value = weighed > 0 ? std::max(weighed, kFaintest) : 0;
    }
    return sum(shares) > 0 ? normalize(shares) : 0;
  }

  Belief& add_listed(Index observation, double probability) {
    listed_.push_back({observation, probability, {}});
    if (stored_.size() < listed_.size()) stored_.emplace_back();
    return stored_[listed_.size() - 1];
  }

  /// Splits the successors from `first` on by one more sensor.
  void split(std::size_t first, const VisibleMove& move, Index sensor) {
    const auto read = [&](std::size_t each, Index reading) {
      listed_[each].observation |= reading << sensors_[sensor].shift;
      listed_[each].probability *= condition(stored_[each], move.sensors[sensor], reading);
    };
    for (std::size_t each = first, end = listed_.size(); each < end; ++each) {
      if (listed_[each].probability == 0) continue;
      for (Index reading = 1; reading < sensors_[sensor].size; ++reading) {
        add_listed(listed_[each].observation, listed_[each].probability);
        stored_[listed_.size() - 1] = stored_[each];
        read(listed_.size() - 1, reading);
      }
      read(each, 0);
    }
  }

  const Decomposition& parts_;
  const ProductGuide* guide_;
  std::vector<BitField> sensors_;  ///< In an observation.
  bool lists_;
  Belief next_;
  std::vector<Successor> listed_;
  std::vector<Belief> stored_;  ///< Their beliefs.
  ProductGuide::Scratch scratch_;
  std::vector<double> ceilings_;
};

}  // namespace

Belief first_product_belief(const Decomposition& parts, Index visible) {
  if (value_at(parts.visible_start(), visible) == 0) {
    throw InputError("the model cannot start with those values of its visible variables");
  }
  Belief belief = blank_belief(parts, visible);
  for (Index hidden = 0; hidden < parts.hidden_variables(); ++hidden) {
    for (const auto& [value, chance] : parts.hidden_start(visible, hidden)) {
      belief[parts.offset(hidden) + value].value = chance;
    }
  }
  return belief;
}

std::unique_ptr<BeliefSpace> make_product_space(const Decomposition& parts,
                                                const ProductGuide* guide) {
  return std::make_unique<ProductSpace>(parts, guide);
}

}  // namespace pinch
