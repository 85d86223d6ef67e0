#include "pinch/workflow/shards.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/number_range.hpp"

namespace pinch::app {

namespace fs = std::filesystem;

Shard parse_shard(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const NumberRange<std::int64_t> range{1, 1e9};
  const auto part = range.read(text.substr(0, slash));
  const auto parts = range.read(text.substr(std::min(slash + 1, text.size())));
  if (!part || !parts || *part > *parts) {
    throw InputError(fmt::format("--shard must be K/N with K from 1 to N, not '{}'", text));
  }
  return {static_cast<int>(*part), static_cast<int>(*parts)};
}

std::vector<fs::path> find_shard_summaries(const std::vector<std::string>& places) {
  std::vector<fs::path> summaries;
  for (const std::string& place : std::set(places.begin(), places.end())) {
    for (const fs::path& path : fs::directory_iterator(place)) {
      if (path.filename().string().starts_with("summary-") && path.extension() == ".json") {
        summaries.push_back(path);
      }
    }
  }
  return summaries;
}

BatchSummary merge_shards(const std::vector<fs::path>& summaries, const std::string& folder) {
  BatchSummary merged;
  std::set<std::string> fingerprints;
  std::multiset<std::pair<std::int64_t, std::int64_t>> found;
  for (const fs::path& path : summaries) {
    const BatchSummary part = read_summary(read_source(path));
    fingerprints.insert(part.fingerprint);
    found.emplace(part.shard.parts, part.shard.part);
    const fs::path place = fs::proximate(path.parent_path(), fs::absolute(folder));
    for (JobResult result : part.results) {
      for (std::string& file : result.files) file = (place / file).lexically_normal();
      if (!result.path.empty()) result.path = (place / result.path).lexically_normal();
      merged.results.push_back(std::move(result));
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
  return merged;
}

}  // namespace pinch::app
