#include <algorithm>
#include <cstdio>
#include <memory>

#include <fmt/core.h>
#include <sched.h>

#include "base/memory.hpp"
#include "common/arguments.hpp"
#include "common/program.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/commands.hpp"
#include "pinch/errors.hpp"
#include "pinch/solving/outputs.hpp"
#include "pinch/workflow/jobs.hpp"
#include "pinch/workflow/results.hpp"
#include "pinch/workflow/shards.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::vector<std::string> places;
  std::string folder;
  std::vector<std::string> methods;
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

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw OutputError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
}

BatchSummary solve_all(const Options& options, Shard shard) {
  const std::vector<std::string> methods =
      options.methods.empty() ? std::vector{options.solve.method} : options.methods;
  check_method_options(methods, options.solve);
  named_formats(options.solve.formats);
  std::vector<Job> jobs = find_jobs(options.places, methods);
  const std::string fingerprint = shard.parts > 1 ? batch_fingerprint(jobs, options.solve) : "";
  std::int64_t position = 0;
  std::erase_if(jobs, [&](const Job&) { return position++ % shard.parts != shard.part - 1; });
  make_folder(options.folder);
  // If this run is killed, an earlier one's summary must not pass for its own.
  for (const char* suffix : {".json", ".csv", ".txt"}) {
    require_writable(summary_stem(options.folder, shard) + suffix);
    fs::remove(summary_stem(options.folder, shard) + suffix);
  }

  cpu_set_t allowed;
  const std::size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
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

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("{:<{}}", row[column], widths[column] + 2);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

void save(const BatchSummary& summary, const Options& options) {
  const std::string stem = summary_stem(options.folder, summary.shard);
  make_folder(options.folder);
  const std::string table = aligned(summary_table(summary));
  write_file(stem + ".txt", table);
  write_file(stem + ".csv", summary_csv(summary));
  write_file(stem + ".json", summary_json(summary));
  fmt::print("{}", options.json ? summary_json(summary) : table);
}

/// Leaves out what varies from run to run, so that version control shows only real changes.
void update_golden(BatchSummary summary, const std::string& folder) {
  for (JobResult& result : summary.results) {
    if (result.status != "error" && (!result.solved() || result.status == "interrupted")) {
      throw InputError(fmt::format("the golden results stay as they were: {} is {}", result.model,
                                   result.status));
    }
    result = {result.model, result.method, result.status, "", result.lower, result.upper};
  }
  make_folder(folder);
  write_file(fs::path(folder) / "summary.json", summary_json(summary));
  note(fmt::format("renewed the golden results in {}", folder));
}

std::vector<JobVerdict> judge(const BatchSummary& summary, std::optional<BatchSummary> golden,
                              std::optional<double> tolerance) {
  if (!golden) {
    std::vector<JobVerdict> verdicts;
    for (const JobResult& result : summary.results) {
      verdicts.push_back({result.model, result.method,
                          result.solved() ? "" : result.status + ": " + result.cause,
                          result.seconds.value_or(0)});
    }
    return verdicts;
  }
  std::erase_if(golden->results, [&](const JobResult& expected) {
    const auto same = [&](const JobResult& result) {
      return result.model == expected.model && result.method == expected.method;
    };
    return summary.shard.parts > 1 && std::ranges::none_of(summary.results, same);
  });
  return compare_summaries(*golden, summary, tolerance);
}

int run(const Options& options) {
  const Shard shard = parse_shard(options.shard);
  if (options.update_golden && (options.golden.empty() || shard.parts > 1)) {
    throw InputError("--update-golden needs --golden DIR, and a whole or merged batch");
  }
  std::optional<BatchSummary> golden;
  if (!options.golden.empty() && !options.update_golden) {
    if (!fs::exists(fs::path(options.golden) / "summary.json")) {
      throw InputError(fmt::format("{} holds no golden results; make them with --update-golden",
                                   options.golden));
    }
    golden = read_summary(read_result(options.golden));
  }

  const BatchSummary summary =
      options.merge ? merge_shards(options.places, options.folder) : solve_all(options, shard);
  save(summary, options);
  if (interrupted()) warn("interrupted; run the same command again to finish");
  if (options.update_golden) update_golden(summary, options.golden);
  const std::vector<JobVerdict> verdicts = judge(summary, golden, options.tolerance);
  if (!options.junit.empty()) write_file(options.junit, junit_report(verdicts));
  if (!golden) return kSuccess;
  fmt::print(options.json ? stderr : stdout, "{}", describe(verdicts));
  return exit_status(verdicts);
}

}  // namespace

Command batch_command() {
  const auto options = std::make_shared<Options>();
  Command command{
      .name = "batch",
      .summary = "Solve folders of models, and check them against golden results",
      .arguments =
          {required({"DIR", &options->places, "Folders to search, or single models"}),
           required({"-o,--output", &options->folder,
                     "Gets a folder for each model, and the summary", "OUTDIR"}),
           comma_separated({"-m,--method", &options->methods,
                            "The methods to run on each model (default: auto)", "NAME,..."}),
           {"-j,--jobs", &options->jobs, "Jobs at once; 0 means one per core", "N", 0, 4096},
           {"--shard", &options->shard, "Run only this part of the jobs", "K/N"},
           {"--merge", &options->merge,
            "Solve nothing, but join the shards' summaries in each DIR"},
           {"--golden", &options->golden, "Exit with 1 unless the results match those stored here",
            "DIR"},
           {"--update-golden", &options->update_golden, "Store the results there instead"},
           {"--tolerance", &options->tolerance,
            "How far a bound may be from its golden value (default: follows the gap)", "T", 0},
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
