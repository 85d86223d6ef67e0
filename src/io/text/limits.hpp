// How large an input may be. Anything larger is refused before memory is spent on it.
#pragma once

#include <cstddef>

namespace pinch {

/// Offsets into a file fit in 32 bits.
inline constexpr std::size_t kMaxFileBytes = 2'000'000'000;
inline constexpr std::size_t kMaxUnpackedBytes = 1'000'000'000;

/// Errors reported for one file.
inline constexpr std::size_t kMaxErrors = 10;

/// Leaves room to add up and square discounted rewards without overflow.
inline constexpr double kMaxReward = 1e100;

/// How far a file may expand. The allowance grows with the file, since a real model takes space to
/// describe, while a few wildcards can declare one that would fill any memory.
struct SizeLimits {
  std::size_t choices;  ///< Actions, and the observations of a `.pomdp` file.
  std::size_t rows;     ///< Pairs of a state and an action.
  std::size_t entries;  ///< Stored probabilities.
};

inline constexpr SizeLimits kLargestModel{
    .choices = 200'000'000, .rows = 200'000'000, .entries = 2'000'000'000};

SizeLimits size_limits(std::size_t file_bytes, std::size_t rows_per_byte,
                       std::size_t entries_per_byte);

/// Throws an `InputError` for a model past `kLargestModel`.
void require_within_limits(double rows, double entries);

/// Throws an `InputError` if the memory that is free cannot hold this many more.
void require_memory(double rows, double entries);

}  // namespace pinch
