#pragma once

#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "io/text/printing.hpp"

namespace pinch {

/// Gathers small writes for a drain. What is not flushed is lost.
class TextSink {
 public:
  explicit TextSink(Drain drain) : drain_(std::move(drain)) {}

  template <typename... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(buffer_), format, std::forward<Arguments>(arguments)...);
    if (buffer_.size() >= kPieceBytes) flush();
  }

  /// See `write_records`.
  void records(std::size_t count, std::size_t bytes, const RecordPrinter& append) {
    flush();
    write_records(drain_, count, bytes, append);
  }

  void flush() {
    drain_(buffer_);
    buffer_.clear();
  }

 private:
  static constexpr std::size_t kPieceBytes = 1 << 18;

  Drain drain_;
  std::string buffer_;
};

}  // namespace pinch
