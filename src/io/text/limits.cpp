#include "io/text/limits.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "pinch/errors.hpp"
#include "pinch/resources.hpp"

namespace pinch {

SizeLimits size_limits(std::size_t file_bytes, std::size_t rows_per_byte,
                       std::size_t entries_per_byte) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  constexpr std::size_t kShrink = 400;  // Or a fuzzer spends its time filling large tables.
#else
  constexpr std::size_t kShrink = 1;
#endif

  return {.choices = std::min(10'000 + file_bytes, kLargestModel.choices),
          .rows = std::min((500'000 + file_bytes * rows_per_byte) / kShrink, kLargestModel.rows),
          .entries = std::min((10'000'000 + file_bytes * entries_per_byte) / kShrink,
                              kLargestModel.entries)};
}

void require_within_limits(double rows, double entries) {
  if (rows > static_cast<double>(kLargestModel.rows) ||
      entries > static_cast<double>(kLargestModel.entries)) {
    throw InputError(
        fmt::format("the model is too large: the limits are {} for states times "
                    "actions and {} for probabilities",
                    kLargestModel.rows, kLargestModel.entries));
  }
}

void require_memory(double rows, double entries) {
  constexpr double kBytesPerRowOrEntry = 16;
  constexpr double kMegabyte = 1e6;
  const double needed = kBytesPerRowOrEntry * (rows + entries);
  if (needed < 50 * kMegabyte) return;  // Not worth asking the system.
  const auto available = static_cast<double>(usable_bytes());
  if (needed <= available) return;
  throw InputError(fmt::format(
      "the model is too large: it needs {:.0f} MB more memory, and {:.0f} MB is available",
      needed / kMegabyte, available / kMegabyte));
}

}  // namespace pinch
