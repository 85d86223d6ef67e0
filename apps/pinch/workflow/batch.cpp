#include <algorithm>
#include <cstdio>
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/program.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/commands.hpp"
#include "pinch/errors.hpp"
#include "pinch/resources.hpp"
#include "pinch/solving/outputs.hpp"
#include "pinch/workflow/jobs.hpp"
#include "pinch/workflow/results.hpp"
#include "pinch/workflow/shards.hpp"
#include "pinch/workflow/summary_files.hpp"
#include "pinch/workflow/variants.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

struct BatchOptions {
  std::vector<std::string> places;
  std::string folder;
  std::vector<std::string> methods;
  std::vector<std::string> varied;
  std::vector<std::string> seeds;
  std::int64_t jobs = 0;
  std::string shard = "1/1";
  bool merge = false;
  std::string golden;
  bool update_golden = false;
  std::optional<double> tolerance;
  std::string junit;
  bool json = false;
  SolveOptions solve;
};

/// Refuses to start a batch that would overwrite what it reads, or could not write its reports.
void check_files(const BatchOptions& options, Shard shard, std::vector<fs::path> inputs,
                 std::vector<fs::path> outputs) {
  if (!options.golden.empty()) {
    const auto summary_in = [](const std::string& folder) {
      return fs::weakly_canonical(fs::absolute(summary_paths(folder).front()));
    };
    if (summary_in(options.golden) == summary_in(options.folder)) {
      throw InputError(
          "-o and --golden must be different folders, or each run would become the golden result");
    }
    (options.update_golden ? outputs : inputs).push_back(summary_paths(options.golden).front());
  }
  inputs.insert(inputs.end(), {options.solve.terminal_values, options.solve.beliefs});
  std::vector<fs::path> reports = summary_paths(options.folder, shard);
  if (!options.junit.empty()) reports.emplace_back(options.junit);
  outputs.insert(outputs.end(), reports.begin(), reports.end());
  require_distinct(outputs, inputs);
  make_folder(options.folder);
  for (const fs::path& report : reports) require_writable(report);
}

BatchSummary solve_all(const BatchOptions& options, Shard shard) {
  const std::vector<std::string> methods =
      options.methods.empty() ? std::vector{options.solve.method} : options.methods;
  const std::vector<Variant> variants =
      list_variants(methods, options.varied, options.seeds, options.solve);
  named_formats(options.solve.formats);
  std::vector<Job> jobs = find_jobs(options.places, variants);
  std::vector<fs::path> models(jobs.size());
  std::ranges::transform(jobs, models.begin(), &Job::path);
  check_files(options, shard, std::move(models), earlier_files(jobs, options.folder));

  const std::string fingerprint = shard.parts > 1 ? batch_fingerprint(jobs, options.solve) : "";
  std::int64_t position = 0;
  std::erase_if(jobs, [&](const Job&) { return position++ % shard.parts != shard.part - 1; });
  // If this run is killed, an earlier one's reports must not pass for its own.
  save_summary({unfinished_results(jobs, options.folder), shard, fingerprint}, options.folder);
  if (std::error_code error; fs::is_regular_file(fs::symlink_status(options.junit, error))) {
    fs::remove(options.junit, error);
  }

  const std::size_t cores = usable_cores();
  const std::size_t at_once =
      std::clamp<std::size_t>(jobs.size(), 1, options.jobs > 0 ? options.jobs : cores);
  SolveOptions each = options.solve;
  each.time_limit = each.time_limit.value_or(kDefaultSeconds);
  each.memory_limit = each.memory_limit.value_or((usable_bytes() / at_once) >> 20);
  if (each.threads == 0) {
    each.threads = static_cast<std::int64_t>(std::max<std::size_t>(1, cores / at_once));
  }
  return {run_jobs(jobs, each, options.folder, at_once), shard, fingerprint};
}

BatchSummary merge_all(const BatchOptions& options) {
  const std::vector<fs::path> summaries = find_shard_summaries(options.places);
  BatchSummary merged = merge_shards(summaries, options.folder);
  check_files(options, {}, summaries, {});
  return merged;
}

std::vector<JobVerdict> judge_all(const BatchSummary& summary, std::optional<BatchSummary> golden,
                                  std::optional<double> tolerance) {
  if (!golden) {
    std::vector<JobVerdict> verdicts;
    verdicts.reserve(summary.results.size());
    for (const JobResult& result : summary.results) verdicts.push_back(judge(result));
    return verdicts;
  }
  std::erase_if(golden->results, [&](const JobResult& expected) {
    const auto same = [&](const JobResult& result) {
      return result.model == expected.model && result.variant.label() == expected.variant.label();
    };
    return summary.shard.parts > 1 && std::ranges::none_of(summary.results, same);
  });
  return compare_summaries(*golden, summary, tolerance);
}

int run(const BatchOptions& options) {
  const Shard shard = parse_shard(options.shard);
  if (options.update_golden && (options.golden.empty() || shard.parts > 1)) {
    throw InputError("--update-golden needs --golden DIR, and a whole or merged batch");
  }
  std::optional<BatchSummary> golden;
  if (!options.golden.empty() && !options.update_golden) golden = read_golden(options.golden);

  const BatchSummary summary = options.merge ? merge_all(options) : solve_all(options, shard);
  const BatchSummary saved = save_summary(summary, options.folder);
  fmt::print("{}", options.json ? summary_json(saved) : summary_text(saved));
  const std::vector<JobVerdict> verdicts = judge_all(summary, golden, options.tolerance);
  if (!options.junit.empty()) write_file(options.junit, junit_report(verdicts));
  const bool completed = std::ranges::all_of(summary.results, &JobResult::completed);
  if (!completed) warn("some jobs crashed or were interrupted; run the batch again to redo them");
  if (options.update_golden) save_golden(summary, options.golden);
  if (!golden) return completed ? kSuccess : kCheckFailed;
  fmt::print(options.json ? stderr : stdout, "{}", describe(verdicts));
  return exit_status(verdicts);
}

}  // namespace

Command batch_command() {
  const auto options = std::make_shared<BatchOptions>();
  Command command{
      .name = "batch",
      .summary = "Solve folders of models, and check them against golden results",
      .arguments =
          {required({"DIR", &options->places, "Folders to search, or single models"}),
           required({"-o,--output", &options->folder,
                     "Gets a folder for each model, and the summary", "OUTDIR"}),
           comma_separated({"-m,--method", &options->methods,
                            "The methods to run on each model (default: auto)", "NAME,..."}),
           {"--vary", &options->varied,
            "Run with each of these values of an option, as in points=100,1000; repeatable",
            "NAME=V,..."},
           comma_separated(
               {"--seeds", &options->seeds, "Run with each of these seeds, such as 1-5", "N,..."}),
           {"-j,--jobs", &options->jobs, "Jobs at once; 0 means one per core", "N", 0, 4096},
           {"--shard", &options->shard, "Run only this part of the jobs", "K/N"},
           {"--merge", &options->merge,
            "Solve nothing, but join the shards' summaries in each DIR"},
           {"--golden", &options->golden, "Exit with 1 unless the results match those stored here",
            "DIR"},
           {"--update-golden", &options->update_golden, "Store the results there instead"},
           {"--tolerance", &options->tolerance,
            "How far a bound may be from its golden value (default: follows that value)", "T", 0},
           {"--junit", &options->junit, "Write a JUnit report for CI", "FILE"},
           json_argument(options->json)},
      .run = [options] { return run(*options); },
      .footer =
          "Limits hold for each job. Every method stops after 60 s unless told otherwise, and "
          "the\njobs share the memory and the cores."};
  command.arguments = command.arguments + solve_arguments(options->solve);
  return command;
}

}  // namespace pinch::app
