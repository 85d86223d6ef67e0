// The text of an input file, and messages that point into it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/errors.hpp"

namespace pinch {

/// A spot in a file. It outlives the text.
struct Place {
  std::string file;
  std::size_t line = 1;
  std::size_t column = 1;
  std::string excerpt;  ///< The line, or the part of it near the spot, above a caret.

  /// `FILE:LINE:COLUMN: error: MESSAGE`, then the excerpt.
  std::string error(std::string_view message) const;
};

class Source {
 public:
  /// Drops a byte-order mark. Throws a `LocatedError` for UTF-16 or binary data.
  Source(std::string text, std::string name);

  /// Followed in memory by a NUL, and free of any other.
  std::string_view text() const { return text_; }
  const std::string& name() const { return name_; }

  /// Where a view into `text()` starts.
  std::size_t offset_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }

  /// Takes time in proportion to the offset.
  Place place(std::size_t offset) const;

  /// Throws a `LocatedError`.
  [[noreturn]] void fail(std::size_t offset, std::string_view message) const;

 private:
  std::string text_;
  std::string name_;
};

/// Reads a plain or gzipped file, or standard input for "-", within the limits of `limits.hpp`.
/// Throws an `InputError`.
Source read_source(const std::string& path);

/// Collects what is wrong with a file, so that one run reports several faults.
class Diagnostics {
 public:
  explicit Diagnostics(const Source& source) : source_(&source) {}

  const Source& source() const { return *source_; }

  /// Throws all errors once there are too many to go on. `word` is a view into the text.
  void error(std::size_t offset, std::string_view message);
  void error(std::string_view word, std::string_view message) {
    error(source_->offset_of(word), message);
  }
  /// Throws this error after the earlier ones.
  [[noreturn]] void fail(std::size_t offset, std::string_view message);
  void warn(std::size_t offset, std::string_view message);

  bool failed() const { return errors_ > 0; }
  /// Throws the errors so far, if any, as one `LocatedError`.
  void throw_errors() const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  const Source* source_;
  std::string report_;
  std::size_t errors_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace pinch
