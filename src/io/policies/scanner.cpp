#include "io/policies/scanner.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "io/text/words.hpp"

namespace pinch {
namespace {

bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }
bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool ends_word(char letter) { return is_blank(letter) || ends_line(letter) || letter == '#'; }

}  // namespace

void Scanner::skip_blanks() {
  while (at_ != end_ && is_blank(*at_)) ++at_;
  if (at_ != end_ && *at_ == '#') skip_line();
}

bool Scanner::skip_to_word() {
  for (skip_blanks(); at_ != end_ && ends_line(*at_); skip_blanks()) ++at_;
  return at_ != end_;
}

std::string_view Scanner::word() {
  skip_blanks();
  const char* begin = at_;
  at_ = std::find_if(at_, end_, ends_word);
  return {begin, at_};
}

std::size_t Scanner::numbers(std::span<double> values) {
  std::size_t count = 0;
  for (skip_blanks(); count < values.size() && at_ != end_ && !ends_line(*at_); skip_blanks()) {
    double value = 0;
    const char* stop = scan_number(at_, end_, value);
    if (stop != end_ && !ends_word(*stop)) {
      const std::string_view bad = word();
      source_->fail(source_->offset_of(bad), why_not_a_number(bad));
    }
    values[count++] = value;
    // Dense files of sparse policies are mostly one word over and over, which needs no parsing.
    if (count > 1 && values[count - 2] == value && stop != end_ && is_blank(*stop)) {
      const std::size_t width = stop + 1 - at_;
      const char* last =
          stop + 1 + std::min<std::size_t>(end_ - stop - 1, width * (values.size() - count));
      const std::size_t repeats = (std::mismatch(stop + 1, last, at_).second - at_) / width;
      std::fill_n(values.begin() + count, repeats, value);
      count += repeats;
      stop += repeats * width;
    }
    at_ = stop;
  }
  return count;
}

void Scanner::skip_line() {
  // The source ends in a NUL, and this is far quicker than a loop on lines of megabytes.
  at_ = std::min(end_, at_ + std::strcspn(at_, "\r\n"));
}

std::size_t Scanner::count_words() {
  std::size_t words = 0;
  while (!word().empty()) ++words;
  return words;
}

Index Scanner::index(std::string_view what) { return index(word(), what); }

Index Scanner::index(std::string_view word, std::string_view what) const {
  const Index value = to_index(to_number(word));
  if (value == kNone) {
    source_->fail(source_->offset_of(word),
                  fmt::format("expected {}, a whole number from 0, not {}", what,
                              word.empty() ? "the end of the line" : quote(word)));
  }
  return value;
}

std::string misfit(std::size_t found, std::string_view noun, std::size_t expected,
                   std::string_view model_noun) {
  return fmt::format("this does not fit the model: it has {}, but the model has {}",
                     counted(found, noun), counted(expected, model_noun));
}

std::string no_such_action(Index action, Index actions) {
  return fmt::format("this does not fit the model: it takes action {}, but the model's are 0 to {}",
                     action, actions - 1);
}

}  // namespace pinch
