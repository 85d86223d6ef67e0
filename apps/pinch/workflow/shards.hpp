// A batch that is split over several machines.
#pragma once

#include <string>
#include <vector>

#include "io/results/summary.hpp"

namespace pinch::app {

/// Reads `K/N`. Throws an `InputError`.
Shard parse_shard(const std::string& text);

/// The path of the shard's summary, less its suffix.
std::string summary_stem(const std::string& folder, Shard shard);

/// Joins the shards' summaries in these places, with paths as seen from `folder`. Throws an
/// `InputError` unless they are all the parts of one batch.
BatchSummary merge_shards(const std::vector<std::string>& places, const std::string& folder);

}  // namespace pinch::app
