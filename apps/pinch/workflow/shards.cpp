#include "pinch/workflow/shards.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <set>
#include <tuple>

#include <fmt/core.h>

namespace pinch::app {

namespace fs = std::filesystem;

Shard parse_shard(const std::string& text) {
  int part = 0;
  int parts = 0;
  char more = 0;
  if (std::sscanf(text.c_str(), "%9d/%9d%c", &part, &parts, &more) != 2 || part < 1 ||
      part > parts) {
    throw InputError(fmt::format("--shard must be K/N with K from 1 to N, not '{}'", text));
  }
  return {part, parts};
}

std::string summary_stem(const std::string& folder, Shard shard) {
  return fs::path(folder) /
         (shard.parts == 1 ? "summary" : fmt::format("summary-{}-of-{}", shard.part, shard.parts));
}

BatchSummary merge_shards(const std::vector<std::string>& places, const std::string& folder) {
  BatchSummary merged;
  std::set<std::string> fingerprints;
  std::multiset<std::pair<std::int64_t, std::int64_t>> found;
  for (const std::string& place : std::set(places.begin(), places.end())) {
    for (const fs::path& path : fs::directory_iterator(place)) {
      if (!path.filename().string().starts_with("summary-") || path.extension() != ".json") {
        continue;
      }
      const BatchSummary part = read_summary(read_source(path));
      fingerprints.insert(part.fingerprint);
      found.emplace(part.shard.parts, part.shard.part);
      for (JobResult result : part.results) {
        for (std::string& file : result.files) file = fs::proximate(fs::path(place) / file, folder);
        merged.results.push_back(std::move(result));
      }
    }
  }
  if (found.empty()) throw InputError("found no shard's summary to merge");
  const std::int64_t parts = found.begin()->first;
  if (found.rbegin()->first != parts) {
    throw InputError("these shards come from splits into different numbers of parts");
  }
  if (fingerprints.size() > 1) {
    throw InputError(
        "these shards ran with different models, options or programs; run them all again");
  }
  for (std::int64_t part = 1; part <= parts; ++part) {
    const std::size_t count = found.count({parts, part});
    if (count != 1) {
      throw InputError(
          fmt::format("shard {}/{} is {}", part, parts, count == 0 ? "missing" : "there twice"));
    }
  }
  std::ranges::sort(merged.results, {},
                    [](const JobResult& result) { return std::tie(result.model, result.method); });
  return merged;
}

}  // namespace pinch::app
