#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "common/program.hpp"
#include "common/status_line.hpp"
#include "controllers/controller_search.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/errors.hpp"
#include "pinch/solving/solve_file.hpp"
#include "pinch/workflow/jobs.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

/// Zero for what is no file.
std::size_t content_hash(const fs::path& path) {
  if (std::error_code error; !fs::is_regular_file(path, error)) return 0;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> chunk;
  std::size_t hash = 0;
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    hash = Random::mix(hash) +
           std::hash<std::string_view>()({chunk.data(), static_cast<std::size_t>(file.gcount())});
  }
  return hash;
}

/// All that a result depends on but its model. Threads change none, and nor does the memory limit
/// of a run that it did not stop.
std::string settings_of(const SolveOptions& options) {
  static const std::size_t program = content_hash("/proc/self/exe");
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}", options.max_nodes.value_or(-1),
                  options.certify(), options.gap.value_or(-1), options.time_limit.value_or(-1),
                  options.max_iterations.value_or(-1), options.horizon.value_or(-1),
                  options.discount.value_or(-1), options.seed,
                  content_hash(options.terminal_values), content_hash(options.beliefs), program);
  for (const std::string& format : options.formats) text += ' ' + format;
  for (const auto& [name, value] : options.method_options) {
    text += fmt::format(" {}={}", name, value);
  }
  return text;
}

class JobRunner {
 public:
  JobRunner(const std::vector<Job>& jobs, SolveOptions options, fs::path folder)
      : jobs_(jobs),
        options_(std::move(options)),
        folder_(std::move(folder)),
        settings_(settings_of(options_)) {
    for (const Job& job : jobs) results_.push_back({job.model, job.method, "unfinished"});
  }

  std::vector<JobResult> run(std::size_t at_once) {
    catch_interrupts();
    StatusLine line;
    for (std::size_t next = 0; !running_.empty() || (next < jobs_.size() && !interrupted());) {
      if (running_.size() < at_once && next < jobs_.size() && !interrupted()) {
        start(next++);
      } else {
        wait_for_one();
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
  fs::path prefix(std::size_t job) const { return folder_ / jobs_[job].model / jobs_[job].method; }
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
    return result.solved() && result.status != "interrupted" && result.status != "memory_limit" &&
           std::ranges::all_of(result.files, exists);
  }

  void start(std::size_t job) {
    const std::string inputs = fmt::format("{} {}", content_hash(jobs_[job].path), settings_);
    results_[job].fingerprint = fmt::format("{:x}", std::hash<std::string>()(inputs));
    if (std::optional<JobResult> earlier = saved_result(job); earlier && reusable(*earlier)) {
      results_[job] = std::move(*earlier);
      return;
    }

    std::error_code error;
    fs::create_directories(prefix(job).parent_path(), error);
    if (!error) fs::remove(result_path(job), error);
    const pid_t child = error ? -1 : fork();
    if (child == 0) work(job);
    if (child > 0) {
      running_[child] = job;
    } else {
      results_[job].status = "crashed";
      results_[job].cause =
          fmt::format("cannot start in {}: {}", prefix(job).parent_path().string(),
                      error ? error.message() : std::strerror(errno));
    }
  }

  [[noreturn]] void work(std::size_t job) {
    std::signal(SIGTERM, SIG_DFL);  // Until there is a policy to save.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    if (*options_.time_limit > 0) {
      alarm(static_cast<unsigned>(std::min(2 * *options_.time_limit + 60, 1e9)));
    }
    JobResult& result = results_[job];
    try {
      with_threads(static_cast<int>(options_.threads), [&] { solve_into(result, job); });
    } catch (const std::exception& error) {
      result.status = dynamic_cast<const InputError*>(&error) != nullptr ? "error" : "crashed";
      result.cause = std::string(error.what()).substr(0, std::strcspn(error.what(), "\n"));
    }
    try {
      write_file(result_path(job), summary_json({{result}}));
    } catch (const OutputError&) {
      _exit(kCannotWrite);
    }
    _exit(kSuccess);
  }

  void solve_into(JobResult& result, std::size_t job) const {
    const SolveOptions options = options_for(jobs_[job].method, options_);
    const Solved solved = solve_file(jobs_[job].path, prefix(job), options);
    const Bounds own = solved.result.bounds.in_own_units(solved.file.model);
    result.status = to_string(solved.result.stop_reason);
    result.lower = own.lower;
    result.upper = own.upper;
    result.vectors = node_count(solved.result.policy);
    result.seconds = solved.result.seconds;
    result.warnings = solved.file.warnings;
    for (const std::string& file : solved.files) {
      result.files.push_back(fs::path(file).lexically_relative(folder_));
    }
  }

  void wait_for_one() {
    int status = 0;
    pid_t child = 0;
    // Polls, as a signal to this process alone must be passed on.
    for (useconds_t pause = 50; (child = waitpid(-1, &status, WNOHANG)) == 0;
         pause = std::min(pause + pause / 4, 20000U)) {
      for (const auto& process : running_) {
        if (interrupted()) kill(process.first, SIGTERM);
      }
      usleep(pause);
    }
    const auto finished = running_.extract(child);
    if (finished.empty()) return;
    JobResult& result = results_[finished.mapped()];
    if (std::optional<JobResult> saved = saved_result(finished.mapped())) {
      result = std::move(*saved);
      return;
    }
    if (interrupted()) return;
    result.status = "crashed";
    if (!WIFSIGNALED(status)) {
      result.cause = "cannot write " + result_path(finished.mapped()).string();
    } else {
      result.cause = WTERMSIG(status) == SIGALRM
                         ? "ended for running far past its time limit"
                         : fmt::format("ended by a signal: {}", strsignal(WTERMSIG(status)));
    }
  }

  const std::vector<Job>& jobs_;
  SolveOptions options_;
  fs::path folder_;
  std::string settings_;
  std::vector<JobResult> results_;
  std::map<pid_t, std::size_t> running_;
};

}  // namespace

std::string batch_fingerprint(const std::vector<Job>& jobs, const SolveOptions& options) {
  std::string inputs = settings_of(options);
  for (const Job& job : jobs) {
    inputs += fmt::format("\n{} {} {}", job.model, job.method, content_hash(job.path));
  }
  return fmt::format("{:x}", std::hash<std::string>()(inputs));
}

std::vector<JobResult> run_jobs(const std::vector<Job>& jobs, const SolveOptions& options,
                                const fs::path& folder, std::size_t at_once) {
  return JobRunner(jobs, options, folder).run(at_once);
}

}  // namespace pinch::app
