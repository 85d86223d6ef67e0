#include "pinch/workflow/child_process.hpp"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <iterator>
#include <system_error>
#include <utility>

#include <sys/prctl.h>
#include <unistd.h>

// Boost 1.86 moved this interface.
#if __has_include(<boost/process/v1/child.hpp>)
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/io.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>
namespace process = boost::process;
#endif

#include "common/program.hpp"

namespace pinch::app {
namespace {

/// A parent may have left SIGCHLD ignored, and then no child's exit status is kept.
void keep_exit_statuses() { std::signal(SIGCHLD, SIG_DFL); }

}  // namespace

struct ChildProcess::Handle {
  process::child child;
};

ChildProcess::ChildProcess(const std::function<void()>& work) {
  keep_exit_statuses();
  pid_t id = fork();
  if (id < 0) throw std::system_error(errno, std::generic_category());
  if (id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGTERM, SIG_DFL);  // Until the work has something to save.
    try {
      if (!interrupted() && std::freopen("/dev/null", "w", stderr) != nullptr) work();
    } catch (...) {
      _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
  }
  handle_ = std::make_unique<Handle>(Handle{process::child(id)});
}

ChildProcess::~ChildProcess() = default;

bool ChildProcess::running() { return handle_->child.running(); }

void ChildProcess::interrupt() {
  if (!std::exchange(interrupted_, true)) kill(handle_->child.id(), SIGTERM);
}

std::optional<std::string> ChildProcess::fatal_signal() const {
  const int status = handle_->child.native_exit_code();
  if (!WIFSIGNALED(status)) return std::nullopt;
  return strsignal(WTERMSIG(status));
}

std::optional<std::string> output_of(const std::string& command,
                                     const std::filesystem::path& input) {
  keep_exit_statuses();
  try {
    process::ipstream output;
    // Boost's own search skips the first folder of PATH, and tries the current one.
    process::child child("/usr/bin/env " + command, (process::std_in < input.string()),
                         (process::std_out > output), (process::std_err > process::null));
    std::string text(std::istreambuf_iterator<char>(output), {});
    child.wait();
    if (child.exit_code() == 0) return text;
  } catch (const process::process_error&) {
    // The caller can do without it.
  }
  return std::nullopt;
}

}  // namespace pinch::app
