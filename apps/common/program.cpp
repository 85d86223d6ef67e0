#include "common/program.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <new>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "base/parallel.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {
namespace {

const auto kStarted = std::chrono::steady_clock::now();

// A signal handler can reach nothing but a global.
std::atomic<bool> signalled = false;

int report_bug(std::string_view what) {
  spdlog::error("internal error, which is a bug in Pinch: {}", what);
  return kInternalError;
}

/// Puts the flags of the programs in place of the settings that the library's messages name.
std::string with_flags(std::string message) {
  for (const char* setting :
       {"belief", "discount", "depth", "form", "granularity", "horizon", "least-probability",
        "max-nodes", "model", "prior", "property", "rollout", "steps", "visible"}) {
    message = with_flag(std::move(message), setting);
  }
  return message;
}

}  // namespace

std::string with_flag(std::string message, const std::string& setting) {
  boost::replace_all(message, '`' + setting + '`', "--" + setting);
  return message;
}

int run_program(std::string_view name, const std::function<int()>& body) {
  spdlog::set_default_logger(spdlog::stderr_color_mt(std::string(name)));
  spdlog::set_pattern("%n: %^%l%$: %v");
  // A file size limit should fail the write, which is then reported, not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  keep_to_cpu_quota();
  try {
    const int status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw OutputError("cannot write to standard output");
    }
    log_step("done");
    return status;
  } catch (const LocatedError& error) {
    std::fprintf(stderr, "%s\n", with_flags(error.what()).c_str());
  } catch (const OutputError& error) {
    spdlog::error(error.what());
    return kCannotWrite;
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory: the input is too large for the memory available");
  } catch (const InternalError& error) {
    return report_bug(error.what());
  } catch (const Error& error) {
    spdlog::error(with_flags(error.what()));
  } catch (const std::filesystem::filesystem_error& error) {
    spdlog::error(error.what());
  } catch (const std::exception& error) {
    if (std::ferror(stdout) == 0) return report_bug(error.what());
    spdlog::error("cannot write to standard output");
    return kCannotWrite;
  } catch (...) {
    return report_bug("an exception of unknown type");
  }
  return kBadInput;
}

void catch_interrupts() {
  const auto handler = [](int) { signalled = true; };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
  for (const int signal :
       {SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPWR}) {
    // Whoever ignores one, as `nohup` does, wants the run to go on.
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool interrupted() { return signalled; }

void set_verbosity(Verbosity level) {
  spdlog::set_level(level == Verbosity::kQuiet     ? spdlog::level::err
                    : level == Verbosity::kVerbose ? spdlog::level::debug
                                                   : spdlog::level::info);
}

Verbosity verbosity() {
  if (spdlog::should_log(spdlog::level::debug)) return Verbosity::kVerbose;
  return spdlog::should_log(spdlog::level::info) ? Verbosity::kNormal : Verbosity::kQuiet;
}

void log_step(std::string_view message) { spdlog::debug("{:.3f} s: {}", uptime(), message); }

void note(const std::string& message) { spdlog::info(message); }

void warn(const std::string& message) { spdlog::warn(with_flags(message)); }

void print_now(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

double uptime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - kStarted).count();
}

}  // namespace pinch::app
