#include "io/printing.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "model/parallel.hpp"

namespace pinch {
namespace {

/// Adding zero turns -0 into 0.
double writable(double value) { return std::isinf(value) ? std::copysign(1e99, value) : value + 0; }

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
  constexpr std::size_t kPieceBytes = 256 << 10;
  constexpr std::size_t kPieces = 8;
  const std::size_t per_piece = 1 + kPieceBytes * count / (bytes + 1);
  std::vector<std::string> pieces(kPieces);
  for (std::size_t first = 0; first < count; first += kPieces * per_piece) {
    const std::size_t used = std::min(kPieces, (count - first + per_piece - 1) / per_piece);
    parallel_for(used, 1, [&](std::size_t piece) {
      // Neighbouring strings share a cache line, so each thread works on a local one.
      std::string text = std::move(pieces[piece]);
      text.clear();
      const std::size_t begin = first + piece * per_piece;
      for (std::size_t record = begin; record < std::min(count, begin + per_piece); ++record) {
        append(text, record);
      }
      pieces[piece] = std::move(text);
    });
    for (std::size_t piece = 0; piece < used; ++piece) drain(pieces[piece]);
  }
}

}  // namespace pinch
