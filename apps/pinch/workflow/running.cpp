#include <algorithm>
#include <cmath>
#include <cstring>
#include <list>
#include <map>
#include <system_error>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/program.hpp"
#include "common/status_line.hpp"
#include "controllers/controller_search.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/errors.hpp"
#include "pinch/resources.hpp"
#include "pinch/solving/solve_file.hpp"
#include "pinch/workflow/child_process.hpp"
#include "pinch/workflow/fingerprints.hpp"
#include "pinch/workflow/jobs.hpp"
#include "pinch/workflow/variants.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

/// A job hangs once it has taken this much more than twice its time limit.
constexpr double kGraceSeconds = 60;

/// What a job's files depend on, beside its `JobInputs`.
std::string program_and_formats(const SolveOptions& options) {
  return fmt::format("{} {} {}", file_hash("/proc/self/exe"), options.certify(), options.formats);
}

std::optional<double> least_reward(const Model& model) {
  double least = kInfinity;
  for (const double reward : model.data().rewards) {
    if (reward != 0) least = std::min(least, std::abs(reward));
  }
  return least < kInfinity ? std::optional(least) : std::nullopt;
}

/// The widest gap at which a run with these options and about these bounds may converge.
std::optional<double> target_gap(const SolveOptions& options, const Bounds& bounds) {
  if (!options.relative_gap) return options.gap;
  const double size =
      std::max(std::abs(bounds.lower.value_or(0)), std::abs(bounds.upper.value_or(0)));
  // Another run's larger bound may exceed this one's by its own gap.
  return *options.relative_gap * size / (1 - std::min(*options.relative_gap, 0.9));
}

SolveOptions options_of(const Job& job, SolveOptions options) {
  options.property = property_for(job.path, options.property);
  return options_for(job.variant, std::move(options));
}

class JobRunner {
 public:
  JobRunner(const std::vector<Job>& jobs, const SolveOptions& options, fs::path folder)
      : jobs_(jobs),
        property_(options.property),
        folder_(std::move(folder)),
        program_and_formats_(program_and_formats(options)),
        results_(unfinished_results(jobs, folder_)) {
    for (const Job& job : jobs) {
      const auto [setup, is_new] = setups_.try_emplace(options_key(job));
      if (!is_new) continue;
      setup->second.options = options_of(job, options);
      setup->second.text = options_text(setup->second.options);
    }
  }

  std::vector<JobResult> run(std::size_t at_once) {
    catch_interrupts();
    StatusLine line;
    for (std::size_t next = 0; !running_.empty() || (next < jobs_.size() && !interrupted());) {
      if (running_.size() < at_once && next < jobs_.size() && !interrupted()) {
        start(next++);
      } else {
        wait_for_any();
      }
      const std::size_t done = next - running_.size();
      if (line.due()) {
        line.show(static_cast<double>(done) / static_cast<double>(jobs_.size()),
                  fmt::format("{} of {} jobs", done, jobs_.size()));
      }
    }
    return std::move(results_);
  }

 private:
  struct RunningJob {
    RunningJob(std::size_t index, const std::function<void()>& work) : job(index), process(work) {}

    std::size_t job;
    ChildProcess process;
    double started = uptime();
  };

  /// What the jobs of one variant share.
  struct Setup {
    SolveOptions options;
    std::string text;
  };

  const Setup& setup(std::size_t job) const { return setups_.at(options_key(jobs_[job])); }

  std::string options_key(const Job& job) const {
    return job.variant.label() + ' ' + property_for(job.path, property_);
  }

  fs::path prefix(std::size_t job) const {
    return folder_ / jobs_[job].model / jobs_[job].variant.label();
  }
  fs::path result_path(std::size_t job) const { return prefix(job) += ".result.json"; }

  /// The result in the job's folder, if it can be read and is for this very job.
  std::optional<JobResult> saved_result(std::size_t job) const {
    if (std::error_code error; !fs::exists(result_path(job), error)) return std::nullopt;
    try {
      JobResult result = read_summary(read_source(result_path(job))).results.at(0);
      if (result.fingerprint == results_[job].fingerprint) return result;
    } catch (const std::exception&) {
      // A damaged result only means that the job is run again.
    }
    return std::nullopt;
  }

  /// Whether an earlier run of the batch left a result that need not be redone.
  bool reusable(const JobResult& result) const {
    const auto exists = [&](const std::string& file) { return fs::exists(folder_ / file); };
    return result.solved() && result.status != "memory_limit" &&
           std::ranges::all_of(result.files, exists);
  }

  void start(std::size_t job) {
    JobResult& result = results_[job];
    const JobInputs inputs{.file_hash = file_hash(jobs_[job].path), .options = setup(job).text};
    result.inputs = inputs;
    result.fingerprint =
        text_hash(fmt::format("{} {} {}", inputs.file_hash, inputs.options, program_and_formats_));
    if (std::optional<JobResult> earlier = saved_result(job); earlier && reusable(*earlier)) {
      earlier->path = result.path;
      result = std::move(*earlier);
      return;
    }
    try {
      fs::create_directories(prefix(job).parent_path());
      fs::remove(result_path(job));
      running_.emplace_back(job, [&] { work(job); });
    } catch (const std::system_error& error) {
      crash(job, fmt::format("cannot start in {}: {}", prefix(job).parent_path().string(),
                             error.code().message()));
    }
  }

  void crash(std::size_t job, std::string cause) {
    results_[job].status = "crashed";
    results_[job].cause = std::move(cause);
  }

  void work(std::size_t job) {
    JobResult& result = results_[job];
    try {
      with_threads(static_cast<int>(setup(job).options.threads), [&] { solve_into(result, job); });
    } catch (const std::exception& error) {
      result.status = dynamic_cast<const InputError*>(&error) != nullptr ? "error" : "crashed";
      result.cause = std::string(error.what()).substr(0, std::strcspn(error.what(), "\n"));
    }
    write_file(result_path(job), summary_json({{result}}));
  }

  void solve_into(JobResult& result, std::size_t job) const {
    const SolveOptions& options = setup(job).options;
    const SolvedFile solved = solve_file(jobs_[job].path, prefix(job), options);
    const Bounds own = solved.result.bounds.in_own_units(solved.file.model);
    result.status = to_string(solved.result.stop_reason);
    result.lower = own.lower;
    result.upper = own.upper;
    result.target_gap = target_gap(options, own);
    result.least_reward = least_reward(solved.file.model);
    result.opening = opening_of(solved.file.model, solved.result.policy);
    if (result.inputs) result.inputs->model_hash = model_hash(solved.file.model);
    result.vectors = node_count(solved.result.policy);
    result.seconds = solved.result.seconds;
    result.warnings = solved.file.warnings;
    for (const std::string& file : solved.files) {
      result.files.push_back(fs::path(file).lexically_relative(folder_));
    }
  }

  /// Polls, as a signal to this process alone must be passed on.
  void wait_for_any() {
    using namespace std::chrono_literals;
    for (auto pause = 50us; running_.remove_if([&](RunningJob& job) { return collect(job); }) == 0;
         pause = std::min(pause + pause / 4, 20'000us)) {
      std::this_thread::sleep_for(pause);
    }
  }

  /// Takes the job's result, and returns true, if it has ended or hangs.
  bool collect(RunningJob& running) {
    const std::size_t job = running.job;
    if (running.process.running()) {
      if (interrupted()) running.process.interrupt();
      const double limit = setup(job).options.time_limit.value_or(0);
      if (limit == 0 || uptime() - running.started < 2 * limit + kGraceSeconds) return false;
      crash(job, "ended for running far past its time limit");
    } else if (std::optional<JobResult> saved = saved_result(job)) {
      results_[job] = std::move(*saved);
    } else if (!interrupted()) {
      const std::optional<std::string> signal = running.process.fatal_signal();
      crash(job,
            signal ? "ended by a signal: " + *signal : "cannot write " + result_path(job).string());
    }
    return true;
  }

  const std::vector<Job>& jobs_;
  std::string property_;
  fs::path folder_;
  std::string program_and_formats_;
  std::map<std::string, Setup> setups_;  ///< By `options_key`.
  std::vector<JobResult> results_;
  std::list<RunningJob> running_;
};

}  // namespace

std::string batch_fingerprint(const std::vector<Job>& jobs, const SolveOptions& options) {
  std::string inputs = options_text(options) + program_and_formats(options);
  for (const Job& job : jobs) {
    inputs += fmt::format("\n{} {} {}{}", job.model, job.variant.label(), file_hash(job.path),
                          file_hash(property_for(job.path, options.property)));
  }
  return text_hash(inputs);
}

std::vector<JobResult> unfinished_results(const std::vector<Job>& jobs, const fs::path& folder) {
  const fs::path base = fs::weakly_canonical(fs::absolute(folder));
  const fs::path here = fs::current_path();
  std::vector<JobResult> results;
  results.reserve(jobs.size());
  for (const Job& job : jobs) {
    results.push_back({.model = job.model,
                       .variant = job.variant,
                       .status = "unfinished",
                       .path = (here / job.path).lexically_normal().lexically_proximate(base)});
  }
  return results;
}

std::vector<fs::path> earlier_files(const std::vector<Job>& jobs, const fs::path& folder) {
  std::vector<fs::path> files;
  for (const Job& job : jobs) {
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(folder / job.model, missing)) {
      if (file.filename().string().starts_with(job.variant.label() + '.')) files.push_back(file);
    }
  }
  return files;
}

std::vector<JobResult> run_jobs(const std::vector<Job>& jobs, const SolveOptions& options,
                                const fs::path& folder, std::size_t at_once) {
  return JobRunner(jobs, options, folder).run(at_once);
}

}  // namespace pinch::app
