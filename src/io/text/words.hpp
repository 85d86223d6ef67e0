// Single words of an input file: reading them as numbers or names, and describing them in messages.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "pinch/names.hpp"

namespace pinch {

/// Reads a finite decimal number, correctly rounded. Returns its end, or `begin` if there is none.
const char* scan_number(const char* begin, const char* end, double& value);

/// The whole word as a finite number.
std::optional<double> to_number(std::string_view word);

/// The whole word as decimal digits, if that is a number below the limit; otherwise `kNone`.
Index digits_below(Index limit, std::string_view word);

/// `kNone` unless it is a whole number from zero that fits.
Index to_index(std::optional<double> number);

/// Says why `to_number` refused a word, such as for a decimal comma.
std::string why_not_a_number(std::string_view word);

/// Compares with a lower-case ASCII keyword, ignoring the word's letter case.
bool is_keyword(std::string_view word, std::string_view keyword);

bool is_utf8(std::string_view text);

constexpr bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// Without the space around it.
std::string_view trimmed(std::string_view text);

/// The parts between runs of these separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Such as "a, b, c", with the text that `word` makes of each item.
template <typename Items, typename Word = std::identity>
std::string joined(const Items& items, std::string_view separator = ", ", Word word = {}) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) (text += std::exchange(before, separator)) += word(item);
  return text;
}

/// Replaces control characters and bytes that are not UTF-8, so that a terminal can show the text.
std::string printable(std::string_view text);

/// Printable, in single quotes, and cut short if long.
std::string quote(std::string_view word);

/// The shortest digits that read back as the same number, or `none`.
std::string exact_or(std::optional<double> number, std::string_view none);

/// Such as "1 state" or "2 states".
std::string counted(std::size_t count, std::string_view noun);

/// "; did you mean 'X'?" for the candidate nearest to a misspelt word, or nothing if none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates);

/// Finds declared names in constant time. It holds views, which must outlive it.
class NameIndex {
 public:
  /// Returns false, and adds nothing, if the name is there already.
  bool add(std::string_view name);

  /// The name's position, or `kNone`.
  Index find(std::string_view name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? kNone : found->second;
  }

  const std::vector<std::string_view>& list() const { return list_; }
  Names to_names() const { return Names(std::vector<std::string>(list_.begin(), list_.end())); }

 private:
  std::vector<std::string_view> list_;
  std::unordered_map<std::string_view, Index> positions_;
};

}  // namespace pinch
