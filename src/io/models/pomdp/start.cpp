#include "io/models/pomdp/start.hpp"

#include <fmt/format.h>

namespace pinch::pomdp {
namespace {

/// An empty result stands for the uniform distribution.
class StartReader {
 public:
  StartReader(const Statement& statement, const Items& states, Diagnostics& diagnostics)
      : statement_(statement),
        words_(statement.words),
        states_(states),
        diagnostics_(diagnostics) {}

  SparseVector read(Renormalizer& renormalizer) const {
    if (words_.empty()) {
      return refuse(statement_.head, "expected the start's states or probabilities");
    }
    if (statement_.keyword != Keyword::kStart) return subset();
    if (words_.size() == 1 && is_keyword(words_[0], "uniform")) {
      if (states_.find(words_[0]) == kNone) return {};
      // Other readers know the keyword only in lower case, so any other spelling is the state.
      if (words_[0] != "uniform") return subset();
      return refuse(words_[0], fmt::format("{} is both a keyword and a state; write 'start "
                                           "include:' with the states that are meant",
                                           quote(words_[0])));
    }
    return lists_states() ? subset() : distribution(renormalizer);
  }

 private:
  /// Numbers are probabilities wherever they could be, as they are for other readers.
  bool lists_states() const {
    if (words_.size() == 1 && states_.find(words_[0]) != kNone) return true;
    double total = 0;
    std::size_t numbers = 0;
    std::size_t names = 0;
    for (const std::string_view word : words_) {
      const std::optional<double> number = to_number(word);
      total += number.value_or(0);
      numbers += number ? 1 : 0;
      names += states_.names.find(word) != kNone ? 1 : 0;
    }
    if (names == words_.size()) {
      return numbers < names || (numbers != states_.size && !sums_to_one(total));
    }
    if (words_.size() == 1 && numbers == 1) return total > 1 && states_.size > 1;
    const bool numeric = std::string_view("0123456789.+-").find(words_[0][0]) != std::string::npos;
    return numbers < words_.size() && (names > 0 || (numbers == 0 && !numeric));
  }

  SparseVector subset() const {
    const bool exclude = statement_.keyword == Keyword::kStartExclude;
    std::vector<double> weights(states_.size, exclude ? 1 : 0);
    for (const std::string_view word : words_) {
      const Index state = states_.find(word);
      if (state == kNone) return refuse(word, states_.unknown(word));
      weights[state] = exclude ? 0 : 1;
    }
    SparseVector start = to_sparse(weights);
    if (start.empty()) return refuse(statement_.head, "the start excludes every state");
    normalize(start);
    return start;
  }

  SparseVector distribution(Renormalizer& renormalizer) const {
    SparseVector start;
    for (Index state = 0; state < words_.size(); ++state) {
      const std::string_view word = words_[state];
      const std::optional<double> chance = to_number(word);
      if (!chance) return refuse(word, why_not_a_number(word));
      if (const std::string fault = probability_fault(*chance); !fault.empty()) {
        return refuse(word, fault + "; to list states by index, write 'start include:'");
      }
      if (*chance > 0) start.push_back({state, *chance});
    }
    if (words_.size() != states_.size) {
      return refuse(statement_.head,
                    fmt::format("the start has {}, but needs {}, one for each state",
                                counted(words_.size(), "number"), states_.size));
    }
    if (!renormalizer.fix(start, diagnostics_.source().offset_of(statement_.head))) {
      return refuse(statement_.head,
                    fmt::format("the start probabilities sum to {:.7g}, not 1", sum(start)));
    }
    return start;
  }

  SparseVector refuse(std::string_view word, std::string_view message) const {
    diagnostics_.error(word, message);
    return {};
  }

  const Statement& statement_;
  const std::vector<std::string_view>& words_;
  const Items& states_;
  Diagnostics& diagnostics_;
};

}  // namespace

SparseVector read_start(const std::optional<Statement>& statement, const Items& states,
                        Renormalizer& renormalizer, Diagnostics& diagnostics) {
  SparseVector start;
  if (statement) start = StartReader(*statement, states, diagnostics).read(renormalizer);
  if (start.empty()) start = to_sparse(std::vector<double>(states.size, 1.0 / states.size));
  return start;
}

}  // namespace pinch::pomdp
