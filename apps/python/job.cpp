#include "job.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <thread>

#include <cxxabi.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include "pinch/resources.hpp"

namespace pinch::python {
namespace {

using namespace std::chrono_literals;

// Hooks for exiting and forking can reach nothing but globals.
std::atomic<bool> exiting = false;
std::atomic<int> running_jobs = 0;

struct RunningJob {
  RunningJob() { ++running_jobs; }
  ~RunningJob() { --running_jobs; }
};

/// The job of a daemon thread must not run on while the process destroys what it uses.
void end_jobs() {
  exiting = true;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (running_jobs > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
}

/// A forked child has no copy of the idle workers, and would wait for any lock that one held.
void end_idle_workers() {
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
}

}  // namespace

void without_gil(const std::function<void()>& work) {
  PyThreadState* state = PyEval_SaveThread();
  std::exception_ptr error;
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (abi::__forced_unwind&) {
    // Python is exiting, and ends this daemon thread. Unwinding would free objects without the GIL.
    while (true) pause();
  }
  if (error) std::rethrow_exception(error);
}

void run_job(const std::function<void(const Interrupted&)>& work, const JobOptions& options) {
  const int threads = within<int>(options.threads, "threads", 0, 1e6);
  std::atomic<bool> cancelled = false;
  std::future<void> job = std::async(std::launch::async, [&] {
    const RunningJob counted;
    with_threads(threads, [&] { work([&] { return cancelled || exiting; }); });
  });
  try {
    while (true) {
      bool done = false;
      without_gil([&] { done = job.wait_for(50ms) == std::future_status::ready; });
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (done) break;
      if (options.tick) options.tick();
    }
  } catch (const std::exception&) {
    cancelled = true;
    if (options.on_interrupt) options.on_interrupt();
    without_gil([&] { job.wait(); });
    // An impatient second Ctrl-C would otherwise be raised in place of the first, and its result.
    if (PyErr_CheckSignals() != 0) PyErr_Clear();
    throw;
  }
  job.get();
}

void raise_with_result(nb::handle error, nb::handle result) {
  const nb::object raised = from_package("errors", "with_result")(error, result);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  throw nb::python_error();
}

StatusLine::StatusLine(std::optional<bool> wanted)
    : line_(from_package("_status", "StatusLine")(wanted)) {}

StatusLine::~StatusLine() {
  PyObject* nothing = PyObject_CallMethod(line_.ptr(), "wipe", nullptr);
  if (nothing == nullptr) PyErr_WriteUnraisable(line_.ptr());
  Py_XDECREF(nothing);
}

void StatusLine::show(nb::handle status) const { line_.attr("show")(status); }

void guard_threads() {
  Py_AtExit(end_jobs);
  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function([] { without_gil(end_idle_workers); }),
      "after_in_child"_a = nb::cpp_function([] { running_jobs = 0; }));
}

}  // namespace pinch::python
