#include "io/text/words.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include <boost/locale/utf.hpp>
#include <fast_float/fast_float.h>
#include <fmt/format.h>

namespace pinch {
namespace {

namespace utf = boost::locale::utf;

constexpr std::size_t kLongestShownWord = 60;

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Takes one character off the front, or one byte and `utf::illegal` if it is not UTF-8.
utf::code_point take_character(std::string_view& text) {
  const char* next = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.data() + text.size());
  const bool valid = code != utf::illegal && code != utf::incomplete;
  text.remove_prefix(valid ? static_cast<std::size_t>(next - text.data()) : 1);
  return valid ? code : utf::illegal;
}

/// The Levenshtein distance, ignoring letter case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(to[column - 1]) ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

const char* scan_number(const char* begin, const char* end, double& value) {
  const bool plus = end - begin > 1 && begin[0] == '+' && begin[1] != '-';
  const auto [stop, error] = fast_float::from_chars(begin + (plus ? 1 : 0), end, value);
  // Some releases call a number out of range that is merely too small, and so reads as zero.
  return error != std::errc::invalid_argument && std::isfinite(value) ? stop : begin;
}

std::optional<double> to_number(std::string_view word) {
  double value = 0;
  const char* end = word.data() + word.size();
  if (word.empty() || scan_number(word.data(), end, value) != end) return std::nullopt;
  return value;
}

Index to_index(std::optional<double> number) {
  const bool whole = number && *number >= 0 && *number < kNone && *number == std::floor(*number);
  return whole ? static_cast<Index>(*number) : kNone;
}

Index digits_below(Index limit, std::string_view word) {
  Index index = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, index);
  return error == std::errc{} && stop == end && index < limit ? index : kNone;
}

std::string why_not_a_number(std::string_view word) {
  std::string pointed(word);
  std::ranges::replace(pointed, ',', '.');
  if (!word.ends_with(',') && to_number(pointed)) {
    return fmt::format("{} has a decimal comma or a separator; write decimals as {}, and no commas",
                       quote(word), quote(pointed));
  }
  double value = 0;
  const char* end = word.data() + word.size();
  if (!word.empty() && fast_float::from_chars(word.data(), end, value).ptr == end) {
    return fmt::format("{} is {}; every number must be finite", quote(word),
                       std::isnan(value) ? "NaN, not a number" : "infinite or too large");
  }
  std::string_view hint;
  if (word.find_first_of(",;") != std::string_view::npos) {
    hint = "; separate numbers by spaces only";
  } else if (word.find_first_of("/%") != std::string_view::npos) {
    hint = "; write fractions and percentages as decimals";
  } else if (word.starts_with("\u2212") || word.starts_with("\u2013")) {
    hint = "; its sign must be the ASCII '-'";
  }
  return fmt::format("expected a number, not {}{}", quote(word), hint);
}

bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, {}, lower);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (take_character(text) == utf::illegal) return false;
  }
  return true;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t end = 0, begin = 0;
       (begin = text.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = text.find_first_of(separators, begin);
    words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const char* begin = text.data();
    const utf::code_point code = take_character(text);
    if (code == '\t') {
      shown += ' ';
    } else if (code < ' ' || (code >= 0x7F && code < 0xA0) || code == utf::illegal) {
      shown += '?';
    } else {
      shown.append(begin, text.data());
    }
  }
  return shown;
}

std::string quote(std::string_view word) {
  return fmt::format("'{}{}'", printable(word.substr(0, kLongestShownWord)),
                     word.size() > kLongestShownWord ? "..." : "");
}

std::string exact_or(std::optional<double> number, std::string_view none) {
  return number ? fmt::format("{}", *number) : std::string(none);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates) {
  if (word.size() > kLongestShownWord) return "";
  std::string_view nearest;
  std::size_t too_far = 1 + std::min<std::size_t>((word.size() + 1) / 3, 3);
  for (const std::string_view candidate : candidates) {
    if (candidate.size() >= word.size() + too_far) continue;
    if (const std::size_t distance = edit_distance(word, candidate); distance < too_far) {
      too_far = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", quote(nearest));
}

bool NameIndex::add(std::string_view name) {
  const bool added = positions_.emplace(name, static_cast<Index>(list_.size())).second;
  if (added) list_.push_back(name);
  return added;
}

}  // namespace pinch
