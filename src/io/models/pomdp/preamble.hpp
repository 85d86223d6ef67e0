// Everything in a `.pomdp` file but its T, O and R statements.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/models/pomdp/grammar.hpp"
#include "io/text/limits.hpp"
#include "io/text/source.hpp"
#include "io/text/words.hpp"
#include "pinch/model.hpp"

namespace pinch::pomdp {

/// The states, actions or observations, as declared.
struct Items {
  std::string_view noun;
  std::string_view head;  ///< Of the declaration; empty if there is none.
  Index size = 0;         ///< Zero until there is a usable one.
  NameIndex names;

  /// Looks up a name or else an index; gives `kNone` if the word is neither.
  Index find(std::string_view word) const;
  /// The message for a word that was not found.
  std::string unknown(std::string_view word) const;
  /// Its name or index, as a statement has it.
  std::string word(Index index) const;
  /// Such as "state 'left'" or "state 3".
  std::string describe(Index index) const;
  /// Where the item was declared.
  std::string_view declaration(Index index) const;
  Names to_names() const;
};

class Preamble {
 public:
  Preamble(Diagnostics& diagnostics, const SizeLimits& limits)
      : diagnostics_(&diagnostics), limits_(limits) {}

  void declare(const Statement& statement);

  /// Throws unless the states and actions are known and within the limits. `offset` is where they
  /// are first needed; none of the three lists may be declared after it.
  void close(std::size_t offset);

  bool fully_observed() const { return observations.head.empty(); }

  Items states{"state"};
  Items actions{"action"};
  Items observations{"observation"};
  Objective objective = Objective::kReward;
  std::optional<double> discount;
  std::string_view discount_word;  ///< The value, or the head if that is wrong; empty if neither.

 private:
  void declare_discount(const Statement& statement);
  void declare_values(const Statement& statement);
  void declare_items(const Statement& statement, Items& items);
  void declare_count(std::string_view word, Items& items);
  void declare_names(const std::vector<std::string_view>& words, Items& items);

  Diagnostics* diagnostics_;
  SizeLimits limits_;
  bool values_declared_ = false;
  bool closed_ = false;
};

/// Reports an error unless the statement has just one word, which is to be what `wanted` says.
bool has_one_word(const Statement& statement, std::string_view wanted, Diagnostics& diagnostics);

/// Whether these words, on one line after `states:`, would declare exactly these names.
bool reads_as_names(const std::vector<std::string_view>& words);

}  // namespace pinch::pomdp
