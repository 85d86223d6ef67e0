#include "common/program.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <new>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "pinch/errors.hpp"

namespace pinch::app {
namespace {

const auto kStarted = std::chrono::steady_clock::now();

// A signal handler can reach nothing but a global.
std::atomic<bool> signalled = false;

}  // namespace

int run_program(std::string_view name, const std::function<int()>& body) {
  spdlog::set_default_logger(spdlog::stderr_color_mt(std::string(name)));
  spdlog::set_pattern("%n: %^%l%$: %v");
  // A file size limit should fail the write, which is then reported, not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw OutputError("cannot write to standard output");
    }
    return status;
  } catch (const LocatedError& error) {
    fmt::print(stderr, "{}\n", error.what());
  } catch (const OutputError& error) {
    spdlog::error(error.what());
    return kCannotWrite;
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory: the input is too large for the memory available");
  } catch (const std::exception& error) {
    spdlog::error(error.what());
  }
  return kBadInput;
}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { signalled = true; });
}

bool interrupted() { return signalled; }

void note(const std::string& message) { spdlog::info(message); }

void warn(const std::string& message) { spdlog::warn(message); }

double uptime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - kStarted).count();
}

}  // namespace pinch::app
