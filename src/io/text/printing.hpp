// What the writers share: numbers as text, and records formatted in parallel.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/text/atomic_file.hpp"

namespace pinch {

/// About how many bytes a value takes at full precision, with its separator.
inline constexpr std::size_t kBytesPerValue = 19;

void append_index(std::string& out, std::size_t index);

/// The shortest digits that read back as the same value. No format has a word for infinity, so
/// both this and `append_fixed` write a huge number for it.
void append_shortest(std::string& out, double value);

/// Without an exponent; by default, with as many decimals as it takes to read back the same value.
void append_fixed(std::string& out, double value, std::optional<int> decimals = {});

/// Appends the text of the record with this number. It is called from several threads.
using RecordPrinter = std::function<void(std::string&, std::size_t)>;

/// Writes records 0 to `count` - 1 in order, holding only a few megabytes of them at a time.
/// `bytes` estimates their total size.
void write_records(const Drain& drain, std::size_t count, std::size_t bytes,
                   const RecordPrinter& append);

}  // namespace pinch
