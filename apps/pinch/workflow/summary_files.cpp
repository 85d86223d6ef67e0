#include "pinch/workflow/summary_files.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "common/program.hpp"
#include "io/reports/experiment_tables.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/errors.hpp"
#include "pinch/workflow/fingerprints.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

std::vector<JobResult> earlier_results(const fs::path& folder) {
  const fs::path path = summary_paths(folder).front();
  if (std::error_code error; !fs::is_regular_file(path, error)) return {};
  try {
    return read_summary(read_source(path)).results;
  } catch (const InputError&) {
    return {};  // A damaged summary has nothing to keep.
  }
}

void keep_other_results(std::vector<JobResult>& results, const fs::path& folder) {
  std::set<std::pair<std::string, std::string>> jobs;
  std::map<std::string, std::string> paths;
  for (const JobResult& result : results) {
    jobs.emplace(result.model, result.variant.label());
    paths[result.model] = result.path;
  }
  const auto still_holds = [&](const JobResult& earlier) {
    const auto now = paths.find(earlier.model);
    if (!earlier.inputs) return now != paths.end();
    const std::string hash = file_hash(folder / (now != paths.end() ? now->second : earlier.path));
    return !hash.empty() && hash == earlier.inputs->file_hash;
  };
  for (JobResult& earlier : earlier_results(folder)) {
    // Only golden results have no times.
    if (earlier.solved() && !earlier.seconds) {
      throw InputError(
          fmt::format("{} holds golden results; give -o another folder", folder.string()));
    }
    if (!jobs.contains({earlier.model, earlier.variant.label()}) && still_holds(earlier)) {
      results.push_back(std::move(earlier));
    }
  }
}

void sort_by_job(std::vector<JobResult>& results) {
  std::ranges::sort(results, {}, [](const JobResult& result) {
    const auto& [method, settings, seed] = result.variant;
    return std::tie(result.model, method, settings, seed);
  });
}

}  // namespace

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw OutputError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
}

std::vector<fs::path> summary_paths(const fs::path& folder, Shard shard) {
  const std::string stem =
      shard.parts == 1 ? "summary" : fmt::format("summary-{}-of-{}", shard.part, shard.parts);
  return {folder / (stem + ".json"), folder / (stem + ".csv"), folder / (stem + ".txt")};
}

BatchSummary save_summary(BatchSummary summary, const fs::path& folder) {
  if (summary.shard.parts == 1) keep_other_results(summary.results, folder);
  sort_by_job(summary.results);
  make_folder(folder);
  const std::vector<fs::path> paths = summary_paths(folder, summary.shard);
  write_file(paths[0], summary_json(summary));
  write_file(paths[1], summary_csv(summary));
  write_file(paths[2], summary_text(summary));
  return summary;
}

std::string summary_text(const BatchSummary& summary) { return table_text(jobs_table(summary)); }

BatchSummary read_golden(const fs::path& folder) {
  const fs::path path = summary_paths(folder).front();
  if (!fs::exists(path)) {
    throw InputError(
        fmt::format("{} holds no golden results; make them with --update-golden", folder.string()));
  }
  BatchSummary golden = read_summary(read_source(path));
  if (std::ranges::any_of(golden.results, [](const JobResult& result) { return !result.inputs; })) {
    note(
        "these golden results cannot tell if a model has changed; renew them with --update-golden");
  }
  return golden;
}

void save_golden(BatchSummary summary, const fs::path& folder) {
  for (JobResult& result : summary.results) {
    if (!result.completed()) {
      throw InputError(fmt::format("the golden results stay as they were: {} is {}", result.model,
                                   result.status));
    }
    // So that version control shows only real changes.
    result = {result.model,      result.variant,      result.status,  result.lower, result.upper,
              result.target_gap, result.least_reward, result.opening, result.inputs};
  }
  sort_by_job(summary.results);
  make_folder(folder);
  write_file(summary_paths(folder).front(), summary_json(summary));
  note(fmt::format("renewed the golden results in {}", folder.string()));
}

}  // namespace pinch::app
