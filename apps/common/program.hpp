// What every program does around its work: logging, signals and exit statuses.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace pinch::app {

enum ExitStatus {
  kSuccess = 0,
  kCheckFailed = 1,
  kBadInput = 2,
  kCannotWrite = 3,
  kInternalError = 70,
};

/// Runs a program's body, turning what it throws into a message and an exit status.
int run_program(std::string_view name, const std::function<int()>& body);

/// From now on, a signal that would end the program only makes `interrupted` true.
void catch_interrupts();
bool interrupted();

/// Writes a setting that a message of the library names, in backquotes, as the flag for it.
std::string with_flag(std::string message, const std::string& setting);

enum class Verbosity { kQuiet, kNormal, kVerbose };
void set_verbosity(Verbosity level);
Verbosity verbosity();

/// Messages on stderr. `log_step` is for `--verbose`, and adds the time since the start.
void log_step(std::string_view message);
void note(const std::string& message);
void warn(const std::string& message);

/// Prints on standard output at once. Unlike `fmt::print` it does not throw, so a lost terminal
/// costs no work; `run_program` reports the failure at the end.
void print_now(const std::string& text);

/// Seconds since the program started.
double uptime();

}  // namespace pinch::app
