#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "io/text/words.hpp"
#include "pinch/errors.hpp"
#include "pinch/workflow/jobs.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

fs::path last_parts(const fs::path& path, std::size_t count) {
  const std::vector<fs::path> parts(std::next(path.begin()), path.end());
  fs::path tail;
  for (std::size_t index = parts.size() - std::min(count, parts.size()); index < parts.size();
       ++index) {
    tail /= parts[index];
  }
  return tail;
}

/// Each model's path, with the number of its last parts that lie within the place that was named.
std::map<fs::path, std::size_t> find_models(const std::vector<std::string>& places) {
  std::map<fs::path, std::size_t> models;
  for (const std::string& place : places) {
    if (!fs::exists(place)) throw InputError(fmt::format("{} does not exist", place));
    if (!fs::is_directory(place)) {
      models.emplace(fs::absolute(place).lexically_normal(), 1);
      continue;
    }
    for (fs::recursive_directory_iterator entry(place,
                                                fs::directory_options::skip_permission_denied);
         entry != fs::recursive_directory_iterator(); ++entry) {
      const bool hidden = entry->path().filename().string().starts_with('.');
      if (hidden) entry.disable_recursion_pending();
      std::error_code unreadable;  // Its job will give the cause.
      if (hidden || !has_model_suffix(entry->path()) || entry->is_directory(unreadable)) continue;
      models.emplace(fs::absolute(entry->path()).lexically_normal(), entry.depth() + 1);
    }
  }
  return models;
}

fs::path without_gz(fs::path path) {
  if (is_keyword(path.extension().string(), ".gz")) path.replace_extension();
  return path;
}

}  // namespace

bool has_model_suffix(fs::path path) {
  const std::string suffix = without_gz(std::move(path)).extension();
  return is_keyword(suffix, ".pomdp") || is_keyword(suffix, ".pomdpx") ||
         is_keyword(suffix, ".mdp") || is_keyword(suffix, ".drn");
}

std::string property_for(const fs::path& model, const std::string& given) {
  fs::path path = without_gz(model);
  if (!is_keyword(path.extension().string(), ".drn")) return "";
  std::error_code missing;
  if (given.empty() && fs::exists(path.replace_extension(".props"), missing)) return path;
  return given;
}

std::vector<Job> find_jobs(const std::vector<std::string>& places,
                           const std::vector<Variant>& variants) {
  const std::map<fs::path, std::size_t> models = find_models(places);
  if (models.empty()) throw InputError("found no .pomdp, .pomdpx, .mdp or .drn file to solve");

  // Names take in as many enclosing folders as it takes to tell them all apart.
  std::map<std::string, fs::path> by_name;
  for (std::size_t enclosing = 0; by_name.size() < models.size(); ++enclosing) {
    by_name.clear();
    for (const auto& [path, parts] : models) {
      by_name.emplace(last_parts(path, parts + enclosing), path);
    }
  }
  std::vector<Job> jobs;
  for (const auto& [name, path] : by_name) {
    for (const Variant& variant : variants) {
      jobs.push_back({fs::proximate(path.parent_path()) / path.filename(), name, variant});
    }
  }
  return jobs;
}

}  // namespace pinch::app
