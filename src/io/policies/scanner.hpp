// Walks the words and lines of a file of numbers. `#` comments out the rest of a line.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "io/text/source.hpp"
#include "pinch/sparse.hpp"

namespace pinch {

class Scanner {
 public:
  explicit Scanner(const Source& source) : Scanner(source, source.text()) {}
  /// `part` is a view into the source's text.
  Scanner(const Source& source, std::string_view part)
      : source_(&source), at_(part.data()), end_(part.data() + part.size()) {}

  /// Moves to the next word, on any line; false if there is none.
  bool skip_to_word();

  /// The next word of this line; empty at the end of the line.
  std::string_view word();

  /// Reads numbers from this line until `values` is full, and returns how many there were.
  std::size_t numbers(std::span<double> values);

  /// Both skip the rest of this line.
  void skip_line();
  std::size_t count_words();

  /// Reads a whole number, such as "an action", from this line.
  Index index(std::string_view what);
  Index index(std::string_view word, std::string_view what) const;

  std::size_t offset() const { return source_->offset_of({at_, end_}); }

 private:
  void skip_blanks();

  const Source* source_;
  const char* at_;
  const char* end_;
};

/// Says that a file has `found` of something where the model has `expected`.
std::string misfit(std::size_t found, std::string_view noun, std::size_t expected,
                   std::string_view model_noun);

/// Says that an action is not among the model's.
std::string no_such_action(Index action, Index actions);

}  // namespace pinch
