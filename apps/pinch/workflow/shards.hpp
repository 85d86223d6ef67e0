// A batch that is split over several machines.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/results/summary.hpp"

namespace pinch::app {

/// Reads `K/N`. Throws an `InputError`.
Shard parse_shard(const std::string& text);

std::vector<std::filesystem::path> find_shard_summaries(const std::vector<std::string>& places);

/// Joins these summaries, with paths as seen from `folder`. Throws an `InputError` unless they are
/// all the parts of one batch.
BatchSummary merge_shards(const std::vector<std::filesystem::path>& summaries,
                          const std::string& folder);

}  // namespace pinch::app
