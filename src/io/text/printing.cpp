#include "io/text/printing.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/parallel.hpp"
#include "io/text/limits.hpp"

namespace pinch {
namespace {

/// More than any rewards add up to, at any discount below 1 and over any horizon.
constexpr double kBeyondAnyValue = 1e20 * kMaxReward;

/// Adding zero turns -0 into 0.
double writable(double value) {
  return std::isinf(value) ? std::copysign(kBeyondAnyValue, value) : value + 0;
}

template <typename... Arguments>
void append_chars(std::string& out, Arguments... arguments) {
  std::array<char, 400> text;  // The longest double has 324 decimals.
  const char* end = std::to_chars(text.begin(), text.end(), arguments...).ptr;
  out.append(text.data(), end - text.data());
}

}  // namespace

void append_index(std::string& out, std::size_t index) { append_chars(out, index); }

void append_shortest(std::string& out, double value) { append_chars(out, writable(value)); }

void append_fixed(std::string& out, double value, std::optional<int> decimals) {
  if (decimals) {
    append_chars(out, writable(value), std::chars_format::fixed, std::clamp(*decimals, 0, 80));
  } else {
    append_chars(out, writable(value), std::chars_format::fixed);
  }
}

void write_records(const Drain& drain, std::size_t count, std::size_t bytes,
                   const RecordPrinter& append) {
  constexpr std::size_t kPieceBytes = 128 << 10;
  constexpr std::size_t kPieces = 8;
  const std::size_t per_piece = 1 + kPieceBytes * count / (bytes + 1);
  const auto print_piece = [&](std::size_t begin, std::string& piece) {
    // Neighbouring strings share a cache line, so each thread works on a local one.
    std::string text = std::move(piece);
    for (std::size_t record = begin; record < std::min(count, begin + per_piece); ++record) {
      append(text, record);
    }
    piece = std::move(text);
  };
  std::vector<std::string> printing;
  std::vector<std::string> printed;
  const auto write_printed = [&] {
    for (std::string& piece : printed) {
      drain(piece);
      piece.clear();
    }
  };
  for (std::size_t first = 0; first < count; first += kPieces * per_piece) {
    printing.resize(std::min(kPieces, (count - first + per_piece - 1) / per_piece));
    // One more job writes the pieces of the round before. A single piece needs no threads.
    parallel_for(printing.size() + 1, count <= per_piece ? 2 : 1, [&](std::size_t job) {
      if (job == 0) return write_printed();
      print_piece(first + (job - 1) * per_piece, printing[job - 1]);
    });
    printed.swap(printing);
  }
  write_printed();
}

}  // namespace pinch
