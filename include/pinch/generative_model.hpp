// A model that can only be sampled, which is all that the online planners need.
//
// Derive from `Simulator` to plan in a simulator of your own. Flat and factored models are other
// implementations of `GenerativeModel`, which it derives from.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "pinch/names.hpp"
#include "pinch/random.hpp"

namespace pinch {

/// A state or an observation is a fixed number of words. Observations are the same if their words
/// are.
using Word = std::uint64_t;
using Words = std::span<Word>;
using WordsView = std::span<const Word>;

struct GenerativeTraits {
  Names actions;
  double discount = 0.95;
  /// The range of one step's reward, which scales exploration and bounds what is left to earn.
  double min_reward = 0;
  double max_reward = 0;
  /// Whether no observation is made twice, so that `likelihood` is a density.
  bool continuous_observations = false;
  /// Whether `allowed` is ever false; if not, it is never asked.
  bool forbids_actions = false;
  /// Whether several threads may call the model at once; if not, only the caller's thread does.
  bool thread_safe = true;
  std::size_t state_words = 1;
  std::size_t observation_words = 1;
};

/// Rewards are maximised. Only the first two functions are required.
class GenerativeModel {
 public:
  /// Throws an `InputError` for traits that are out of range.
  explicit GenerativeModel(GenerativeTraits traits);
  virtual ~GenerativeModel() = default;

  const GenerativeTraits& traits() const { return traits_; }
  Index actions() const { return traits_.actions.size(); }

  virtual void draw_start(Words state, Random& random) const = 0;
  /// Replaces the state by the next one, writes what is observed, and returns the reward.
  virtual double step(Words state, Index action, Words observation, Random& random) const = 0;

  /// Whether nothing more can be gained or lost, so that the episode ends.
  virtual bool over(WordsView /*state*/) const { return false; }
  virtual bool allowed(WordsView /*state*/, Index /*action*/) const { return true; }
  /// The chance or density of the observation. Without it, a particle survives only if it draws the
  /// very same observation.
  virtual std::optional<double> likelihood(Index /*action*/, WordsView /*reached*/,
                                           WordsView /*observation*/) const {
    return std::nullopt;
  }

  /// Writes what the agent sees of the first state into an observation that is all zero.
  virtual void first_observation(WordsView /*state*/, Words /*observation*/) const {}
  /// Makes a state agree with what an observation reveals for certain. It is the last resort when
  /// no particle explains the observation.
  virtual void reconcile(Words /*state*/, WordsView /*observation*/) const {}

  /// At least what can be earned from this state.
  virtual std::optional<double> upper_bound(WordsView /*state*/) const { return std::nullopt; }
  /// What a simple policy earns from this state. It takes the place of rollouts.
  virtual std::optional<double> lower_bound(WordsView /*state*/) const { return std::nullopt; }
  /// What rollouts do in this state. By default they repeat the best single action.
  virtual std::optional<Index> default_action(WordsView /*state*/) const { return std::nullopt; }

 private:
  GenerativeTraits traits_;
};

template <typename Value>
inline constexpr std::size_t kWordsOf = (sizeof(Value) + sizeof(Word) - 1) / sizeof(Word);

template <typename Value>
std::array<Word, kWordsOf<Value>> to_words(const Value& value) {
  std::array<Word, kWordsOf<Value>> words{};
  std::memcpy(words.data(), &value, sizeof(Value));
  return words;
}

template <typename Value>
Value from_words(WordsView words) {
  Value value;
  std::memcpy(static_cast<void*>(&value), words.data(), sizeof(Value));
  return value;
}

/// A `GenerativeModel` in your own types, which are copied as bytes. So they can own no memory, and
/// an `Observation` should have no padding.
template <typename State, typename Observation>
class Simulator : public GenerativeModel {
  static_assert(std::is_trivially_copyable_v<State> && std::is_trivially_copyable_v<Observation>);

 public:
  struct Step {
    State next;
    Observation observation;
    double reward;
  };

  /// Sets the traits' numbers of words itself.
  explicit Simulator(GenerativeTraits traits) : GenerativeModel(sized(std::move(traits))) {}

  virtual State start(Random& random) const = 0;
  virtual Step next(const State& state, Index action, Random& random) const = 0;

  // These stand for `over`, `allowed`, `likelihood`, the two bounds and `default_action`.
  virtual bool ends(const State& /*state*/) const { return false; }
  virtual bool allows(const State& /*state*/, Index /*action*/) const { return true; }
  virtual std::optional<double> weigh(Index /*action*/, const State& /*reached*/,
                                      const Observation& /*observation*/) const {
    return std::nullopt;
  }
  virtual std::optional<double> at_most(const State& /*state*/) const { return std::nullopt; }
  virtual std::optional<double> at_least(const State& /*state*/) const { return std::nullopt; }
  virtual std::optional<Index> suggest(const State& /*state*/) const { return std::nullopt; }

  void draw_start(Words state, Random& random) const final { store(start(random), state); }
  double step(Words state, Index action, Words observation, Random& random) const final {
    const Step drawn = next(from_words<State>(state), action, random);
    store(drawn.next, state);
    store(drawn.observation, observation);
    return drawn.reward;
  }
  bool over(WordsView state) const final { return ends(from_words<State>(state)); }
  bool allowed(WordsView state, Index action) const final {
    return allows(from_words<State>(state), action);
  }
  std::optional<double> likelihood(Index action, WordsView reached,
                                   WordsView observation) const final {
    return weigh(action, from_words<State>(reached), from_words<Observation>(observation));
  }
  std::optional<double> upper_bound(WordsView state) const final {
    return at_most(from_words<State>(state));
  }
  std::optional<double> lower_bound(WordsView state) const final {
    return at_least(from_words<State>(state));
  }
  std::optional<Index> default_action(WordsView state) const final {
    return suggest(from_words<State>(state));
  }

 private:
  static GenerativeTraits sized(GenerativeTraits traits) {
    traits.state_words = kWordsOf<State>;
    traits.observation_words = kWordsOf<Observation>;
    return traits;
  }
  template <typename Value>
  static void store(const Value& value, Words words) {
    std::memcpy(words.data(), to_words(value).data(), kWordsOf<Value> * sizeof(Word));
  }
};

}  // namespace pinch
