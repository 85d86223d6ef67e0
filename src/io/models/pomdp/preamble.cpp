#include "io/models/pomdp/preamble.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/models/values.hpp"

namespace pinch::pomdp {
namespace {

/// Says what is wrong with a name, if anything.
std::string name_fault(std::string_view name) {
  if (!is_utf8(name)) return "is not UTF-8 text; save the file as UTF-8";
  if (printable(name) != name || name.find(' ') != std::string_view::npos ||
      name.find("\u00A0") != std::string_view::npos) {
    return "holds a control character or a space";
  }
  const std::size_t mark = name.find_first_of(",;:#*=\"()[]{}");
  if (mark == std::string_view::npos) return "";
  return fmt::format("may not hold '{}'; write plain names with spaces between them", name[mark]);
}

/// Whether a declaration is a lone number, or a number and then that many names.
bool starts_with_count(const std::vector<std::string_view>& words) {
  const std::optional<double> count = to_number(words[0]);
  return count && (words.size() == 1 || (*count == static_cast<double>(words.size() - 1) &&
                                         std::none_of(words.begin() + 1, words.end(), to_number)));
}

/// Whether only spaces stand before this view into the source on its line.
bool opens_line(const Source& source, std::string_view word) {
  const std::string_view before = source.text().substr(0, source.offset_of(word));
  const std::size_t last = before.find_last_not_of(" \t");
  return last == std::string_view::npos || before[last] == '\n' || before[last] == '\r';
}

/// Whether a word in a list of names may as well start a statement whose colon is missing.
bool looks_like_head(const Source& source, const std::vector<std::string_view>& words,
                     std::size_t at) {
  if (at == 0 || at + 1 == words.size() || words[at].size() == 1) return false;
  // The keywords of steps are not Cassandra's, and files use them as names.
  return keyword_of(words[at]) < Keyword::kHorizon && opens_line(source, words[at]) &&
         (!opens_line(source, words[at + 1]) || to_number(words[at + 1]));
}

}  // namespace

bool reads_as_names(const std::vector<std::string_view>& words) {
  return !starts_with_count(words) &&
         std::ranges::all_of(words, [](std::string_view word) { return name_fault(word).empty(); });
}

Index Items::find(std::string_view word) const {
  if (!names.list().empty()) {
    if (const Index named = names.find(word); named != kNone) return named;
  }
  return digits_below(size, word);
}

std::string Items::unknown(std::string_view word) const {
  std::string hint = to_number(word) ? "" : did_you_mean(word, names.list());
  if (hint.empty() && (names.list().empty() || to_number(word))) {
    hint = fmt::format("; the {}s are numbered from 0 to {}", noun, size - 1);
  }
  return fmt::format("unknown {} {}{}", noun, quote(word), hint);
}

std::string Items::word(Index index) const {
  return names.list().empty() ? std::to_string(index) : std::string(names.list()[index]);
}

std::string Items::describe(Index index) const {
  return fmt::format("{} {}", noun,
                     names.list().empty() ? std::to_string(index) : quote(names.list()[index]));
}

std::string_view Items::declaration(Index index) const {
  return names.list().empty() ? head : names.list()[index];
}

Names Items::to_names() const { return names.list().empty() ? Names(size) : names.to_names(); }

void Preamble::declare(const Statement& statement) {
  switch (statement.keyword) {
    case Keyword::kDiscount:
      return declare_discount(statement);
    case Keyword::kValues:
      return declare_values(statement);
    case Keyword::kStates:
      return declare_items(statement, states);
    case Keyword::kActions:
      return declare_items(statement, actions);
    default:
      return declare_items(statement, observations);
  }
}

bool has_one_word(const Statement& statement, std::string_view wanted, Diagnostics& diagnostics) {
  const auto& words = statement.words;
  if (words.empty()) {
    diagnostics.error(statement.head,
                      fmt::format("{} must be followed by {}", quote(statement.head), wanted));
  } else if (words.size() > 1) {
    const bool keyword = keyword_of(words[1]) != Keyword::kUnknown;
    diagnostics.error(words[1], keyword
                                    ? fmt::format("expected ':' after {}", quote(words[1]))
                                    : fmt::format("unexpected {}: {} takes only {}",
                                                  quote(words[1]), quote(statement.head), wanted));
  }
  return words.size() == 1;
}

void Preamble::declare_discount(const Statement& statement) {
  discount_word = statement.head;
  if (!has_one_word(statement, "one number from 0 to 1", *diagnostics_)) return;
  discount_word = statement.words[0];
  const std::optional<double> value = to_number(discount_word);
  if (!value) return diagnostics_->error(discount_word, why_not_a_number(discount_word));
  if (const std::string fault = discount_fault(*value); !fault.empty()) {
    return diagnostics_->error(discount_word, fault);
  }
  if (discount && discount != value) {
    diagnostics_->warn(diagnostics_->source().offset_of(discount_word),
                       fmt::format("discount {} replaces the earlier {}", *value, *discount));
  }
  discount = value;
}

void Preamble::declare_values(const Statement& statement) {
  if (!has_one_word(statement, "'reward' or 'cost'", *diagnostics_)) return;
  const std::string_view word = statement.words[0];
  const bool cost = is_keyword(word, "cost") || is_keyword(word, "costs");
  if (!cost && !is_keyword(word, "reward") && !is_keyword(word, "rewards")) {
    return diagnostics_->error(
        word, fmt::format("the values must be 'reward' or 'cost', not {}", quote(word)));
  }
  const Objective declared = cost ? Objective::kCost : Objective::kReward;
  if (values_declared_ && declared != objective) {
    diagnostics_->error(word, "the values are declared as both rewards and costs");
  }
  values_declared_ = true;
  objective = declared;
}

void Preamble::declare_items(const Statement& statement, Items& items) {
  const Source& source = diagnostics_->source();
  if (!items.head.empty()) {
    diagnostics_->fail(source.offset_of(statement.head),
                       fmt::format("the {}s are already declared on line {}", items.noun,
                                   source.place(source.offset_of(items.head)).line));
  }
  if (closed_) {
    diagnostics_->fail(
        source.offset_of(statement.head),
        fmt::format("the {}s must be declared before the first T, O or R line", items.noun));
  }
  items.head = statement.head;
  const auto& words = statement.words;
  if (words.empty()) {
    return diagnostics_->error(
        items.head, fmt::format("expected the number of {}s, or their names", items.noun));
  }
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!looks_like_head(source, words, at)) continue;
    return diagnostics_->error(
        words[at],
        fmt::format(
            "expected ':' after {}; if it names one of the {}s, do not start a line with it",
            quote(words[at]), items.noun));
  }
  if (!starts_with_count(words)) return declare_names(words, items);
  if (words.size() == 1) return declare_count(words[0], items);
  diagnostics_->error(words[0],
                      fmt::format("give either the number of {}s or their names", items.noun));
}

void Preamble::declare_count(std::string_view word, Items& items) {
  const double count = to_number(word).value_or(0);
  const std::size_t most = &items == &states ? limits_.rows : limits_.choices;
  if (count < 1 || count != std::floor(count)) {
    diagnostics_->error(
        word, fmt::format("the number of {}s must be a whole number of at least 1", items.noun));
  } else if (count > static_cast<double>(most)) {
    diagnostics_->error(word, fmt::format("too many {}s: the limit for a file of this size is {}",
                                          items.noun, most));
  } else {
    items.size = static_cast<Index>(count);
  }
}

void Preamble::declare_names(const std::vector<std::string_view>& words, Items& items) {
  bool usable = true;
  for (const std::string_view name : words) {
    if (const std::string fault = name_fault(name); !fault.empty()) {
      return diagnostics_->error(name, fmt::format("the name {} {}", quote(name), fault));
    }
    if (!items.names.add(name)) {
      diagnostics_->error(name, fmt::format("{} {} is declared twice", items.noun, quote(name)));
      usable = false;
    }
  }
  if (usable) items.size = static_cast<Index>(words.size());
}

void Preamble::close(std::size_t offset) {
  if (closed_) return;
  closed_ = true;
  // A declaration that seems to be missing is often the subject of an earlier error.
  const bool explained = diagnostics_->failed();
  for (const Items* items : {&states, &actions}) {
    if (!items->head.empty() || explained) continue;
    diagnostics_->error(offset, fmt::format("expected a line '{}s: ...' before this", items->noun));
  }
  if (states.size == 0 || actions.size == 0 || observations.size == 0) diagnostics_->throw_errors();
  if (std::size_t{states.size} * actions.size > limits_.rows) {
    diagnostics_->fail(
        diagnostics_->source().offset_of(states.head),
        fmt::format("the model is too large: {} times {} is past the limit of {} for a file of "
                    "this size",
                    counted(states.size, "state"), counted(actions.size, "action"), limits_.rows));
  }
}

}  // namespace pinch::pomdp
