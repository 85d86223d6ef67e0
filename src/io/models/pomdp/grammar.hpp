// The syntax of Cassandra's `.pomdp` format: splits a text into statements, without judging them.
//
// No word is reserved. A word is a keyword only if a colon follows it where a statement may start.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace pinch::pomdp {

enum class Keyword {
  kTransition,
  kEmission,
  kReward,
  kDiscount,
  kValues,
  kStates,
  kActions,
  kObservations,
  kStart,
  kStartInclude,
  kStartExclude,
  kEnd,
  kHorizon,
  kFromStep,
  kTerminalValues,
  kUnknown,
  kMissing,  ///< Text that belongs to no statement.
};

Keyword keyword_of(std::string_view word);

/// The usual spelling of each keyword of one word.
std::vector<std::string_view> keyword_spellings();

struct Number {
  std::uint32_t position;  ///< Among all numbers of its statement.
  std::uint32_t offset;    ///< In the text.
  double value;
};

/// All views point into the text.
struct Statement {
  Keyword keyword = Keyword::kMissing;
  std::string_view head;                 ///< The keyword as written.
  std::vector<std::string_view> fields;  ///< In T, O and R: the words that colons separate.
  std::vector<std::string_view> words;   ///< What follows, except for the numbers of T, O and R.
  std::uint32_t numbers = 0;             ///< How many of those there are.
  std::vector<Number> nonzeros;
  std::string_view body;  ///< All that follows the fields.
};

/// Every text parses; what fits no rule arrives as `kUnknown` or `kMissing`.
void for_each_statement(std::string_view text, const std::function<void(const Statement&)>& visit);

/// The number or word at a position in a statement's body. For messages only, as it reads again.
std::string_view item_at(const Statement& statement, std::size_t position);

}  // namespace pinch::pomdp
