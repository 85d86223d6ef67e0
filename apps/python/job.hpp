// Long work, which lets other Python threads run and heeds Ctrl-C.
//
// Only Python's main thread can run signal handlers, and the library polls for an interruption from
// whichever thread is busy. So the work gets a thread of its own, while the caller watches.
#pragma once

#include <functional>

#include "conversions.hpp"

namespace pinch::python {

using Interrupted = std::function<bool()>;

struct JobOptions {
  std::int64_t threads = 0;  ///< Zero means one for each usable core.
  /// Called on the caller's thread and with the GIL, twenty times a second.
  std::function<void()> tick;
  /// Called there too if the job is interrupted, for work that polls a flag of its own.
  std::function<void()> on_interrupt;
};

/// Runs `work` without the GIL, and throws what it throws. If a signal handler or `tick` raises,
/// the argument of `work` turns true, and the `nb::python_error` is thrown once `work` has ended.
void run_job(const std::function<void(const Interrupted&)>& work, const JobOptions& options = {});

/// Runs brief work without the GIL, on the caller's thread.
void without_gil(const std::function<void()>& work);

/// Raises the error again, with what the work had achieved as its `result`. Ctrl-C becomes the
/// package's `Interrupted`.
[[noreturn]] void raise_with_result(nb::handle error, nb::handle result);

/// A line that is redrawn in place on `sys.stderr`, and wiped at the end.
class StatusLine {
 public:
  /// By default it is shown in a terminal or notebook.
  explicit StatusLine(std::optional<bool> wanted);
  ~StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  /// Shows the object as text.
  void show(nb::handle status) const;

 private:
  nb::object line_;
};

/// Makes forking and exiting safe while the library has threads.
void guard_threads();

}  // namespace pinch::python
