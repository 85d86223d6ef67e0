// The jobs of a batch: finding them, and running each in a process of its own, so that a crash, a
// hang or a lack of memory costs one result only.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/results/summary.hpp"
#include "pinch/solving/solve_options.hpp"

namespace pinch::app {

/// Whether the name ends in .pomdp, .pomdpx, .mdp or .drn, in any case and perhaps before .gz.
bool has_model_suffix(std::filesystem::path path);

struct Job {
  std::filesystem::path path;
  std::string model;  ///< A relative path that no other model of the batch has.
  Variant variant;
};

/// What `--property` is for this model: nothing unless it is a .drn file, and then what was given
/// or else the .props file beside it.
std::string property_for(const std::filesystem::path& model, const std::string& given);

/// For every model in or below these places and every variant, in order of name.
std::vector<Job> find_jobs(const std::vector<std::string>& places,
                           const std::vector<Variant>& variants);

/// Equal for the shards of one batch, and different once a model, an option or the program changes.
std::string batch_fingerprint(const std::vector<Job>& jobs, const SolveOptions& options);

/// The results of jobs that have yet to run.
std::vector<JobResult> unfinished_results(const std::vector<Job>& jobs,
                                          const std::filesystem::path& folder);

/// The files in `folder` that these jobs may replace.
std::vector<std::filesystem::path> earlier_files(const std::vector<Job>& jobs,
                                                 const std::filesystem::path& folder);

/// Returns a result for each job, and reuses those in `folder` whose model, options and program are
/// unchanged. The process must not have started threads.
std::vector<JobResult> run_jobs(const std::vector<Job>& jobs, const SolveOptions& options,
                                const std::filesystem::path& folder, std::size_t at_once);

}  // namespace pinch::app
