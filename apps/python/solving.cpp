// `solve`, its methods, and certificates.
#include <cmath>
#include <filesystem>
#include <mutex>

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>

#include "base/memory.hpp"
#include "bindings.hpp"
#include "common/default_seconds.hpp"
#include "controllers/controller_search.hpp"
#include "io/models/values.hpp"
#include "io/text/limits.hpp"
#include "job.hpp"
#include "model/ordinary_form.hpp"
#include "models.hpp"
#include "pinch/certificate.hpp"
#include "pinch/solve.hpp"
#include "policies.hpp"
#include "solvers/controllers/shrink.hpp"
#include "solvers/salvage.hpp"

namespace pinch::python {
namespace {

struct BoundCertificate {
  SharedModel model;
  std::shared_ptr<const Certificate> certificate;

  Bounds claimed() const {
    return Bounds{certificate->lower, certificate->upper}.in_own_units(*model);
  }
  BoundPolicy policy() const { return {model, {certificate, &certificate->policy}}; }
};

/// As `PROGRESS` in `results.py`.
struct ProgressRow {
  double seconds;
  std::int64_t iteration;
  double lower, upper;
  std::int64_t vectors, beliefs;
};

/// Gathers the solver's reports on its threads, and hands them to Python on the caller's.
class Trace {
 public:
  explicit Trace(const Model& model) : model_(&model) {}

  void add(const Progress& progress) {
    const Bounds own = progress.bounds.in_own_units(*model_);
    const std::lock_guard lock(mutex_);
    rows_.push_back({progress.seconds, progress.iteration, own.lower.value_or(NAN),
                     own.upper.value_or(NAN), static_cast<std::int64_t>(progress.vectors),
                     static_cast<std::int64_t>(progress.beliefs)});
  }

  /// The latest report as a `Progress`, or None if there has been none since the last call.
  nb::object news() {
    std::unique_lock lock(mutex_);
    if (std::exchange(told_, rows_.size()) == rows_.size()) return nb::none();
    const ProgressRow row = rows_.back();
    lock.unlock();
    return from_package("results", "Progress")(row.seconds, row.iteration, row.lower, row.upper,
                                               row.vectors, row.beliefs);
  }

  /// Ends the trace at the result, whose bounds the last steps of a solve may have moved.
  void finish(const Result& result) {
    add({result.iterations, result.bounds, node_count(result.policy),
         rows_.empty() ? 0 : static_cast<std::size_t>(rows_.back().beliefs), result.seconds});
  }

  nb::object records() const { return to_records(rows_, "PROGRESS"); }

 private:
  const Model* model_;
  std::mutex mutex_;
  std::vector<ProgressRow> rows_;
  std::size_t told_ = 0;
};

using MethodOptions = Typed<"collections.abc.Mapping[str, float | str]">;

Method configured_method(const std::string& name, const std::optional<MethodOptions>& options) {
  Method method = find_method(name);
  if (!options) return method;
  for (const auto [option, value] : make_dict(*options)) {
    method.set(nb::str(nb::str(option).attr("replace")("_", "-")).c_str(), nb::str(value).c_str());
  }
  return method;
}

std::optional<double> seconds_allowed(std::optional<double> time_limit, const Method& method) {
  const auto seconds = within<double>(
      time_limit.value_or(method.traits.exact ? 0 : kDefaultSeconds), "time_limit", 0);
  return seconds == 0 || seconds == kInfinity ? std::nullopt : std::optional(seconds);
}

/// The programs' limits are for a whole process, of which Python's share is not the solve's.
void limit_memory(Limits& limits, std::optional<double> megabytes) {
  limits.host_bytes = resident_bytes();
  const double host_megabytes = static_cast<double>(limits.host_bytes) / (1 << 20);
  limits.memory_bytes =
      megabytes ? allowed_bytes(*megabytes + host_megabytes) - limits.host_bytes : spare_bytes();
}

void add_vectors(Request& request, const Model& model,
                 const std::optional<ArrayLike>& terminal_values,
                 const std::optional<ArrayLike>& beliefs) {
  if (terminal_values) {
    const StateRows rows(*terminal_values, model, "terminal_values");
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::vector<double>& values = request.terminal_values.emplace_back();
      for (const double value : rows[row]) {
        values.push_back(
            model.in_own_units(within<double>(value, "terminal_values", -kMaxReward, kMaxReward)));
      }
    }
  }
  if (beliefs) {
    const StateRows rows(*beliefs, model, "beliefs");
    for (std::size_t row = 0; row < rows.size(); ++row) {
      request.beliefs.push_back(to_sparse(rows[row]));
    }
  }
}

void warn_of_dead_ends(const SharedModel& model, std::optional<Index> horizon) {
  // Each state of a DRN model offers something, and those that look alike offer the same.
  if (!model->has_forbidden_actions() || answers_property(model)) return;
  std::optional<std::string> warning;
  run_job([&](const Interrupted&) { warning = dead_end_warning(*model, horizon); });
  if (warning) warn({*warning});
}

void require_resumable(const Model& model, const Request& request) {
  const Policy& policy = request.resume->policy;
  if ((policy.finite ? policy.stages.size() : 0) != request.horizon.value_or(0)) {
    throw InputError("`resume` was made for another horizon");
  }
  verify(model, *request.resume);
}

/// The result, and what a bug threw if one did.
Salvaged run_method(const Model& model, const Method& method, const Request& request,
                    std::optional<Index> most_nodes) {
  check_request(model, method, request);
  if (request.resume) require_resumable(model, request);
  if (!most_nodes) return solve_or_salvage(model, method, request);
  std::exception_ptr bug;
  Shrunk shrunk = solve_and_shrink(model, request, *most_nodes, [&](const Request& asked) {
    Salvaged salvaged = solve_or_salvage(model, method, asked);
    bug = salvaged.bug;
    return std::move(salvaged.result);
  });
  return {std::move(shrunk.result), bug};
}

nb::object result_object(const SharedModel& model, Result result, const Trace& trace) {
  const Bounds own = result.bounds.in_own_units(*model);
  std::optional<BoundCertificate> certificate;
  if (result.certificate) certificate = {model, result.certificate};
  return from_package("results", "Result")(
      "lower"_a = own.lower, "upper"_a = own.upper,
      "stop_reason"_a = to_text(to_string(result.stop_reason)), "method"_a = to_text(result.method),
      "iterations"_a = result.iterations, "seconds"_a = result.seconds,
      "policy"_a = BoundPolicy(model, std::move(result.policy)),
      "certificate"_a = std::move(certificate), "trace"_a = trace.records());
}

[[noreturn]] void raise_bug(const std::exception_ptr& bug, nb::handle result) {
  try {
    std::rethrow_exception(bug);
  } catch (const std::exception& error) {
    raise_with_result(make_error("InternalError", error.what()), result);
  }
}

using ProgressHook =
    Typed<"bool | collections.abc.Callable[[pinch_pomdp.results.Progress], object]">;
using StopHook = Typed<"collections.abc.Callable[[], bool]">;

nb::object watch_solving(const SharedModel& model, const Method& method, Request request,
                         std::optional<Index> most_nodes, std::int64_t threads,
                         const std::optional<ProgressHook>& progress,
                         const std::optional<StopHook>& stop) {
  const bool hooked = progress && nb::isinstance<nb::callable>(*progress);
  const StatusLine line(progress ? std::optional(!hooked && nb::bool_(*progress)) : std::nullopt);
  Trace trace(*model);
  std::atomic<bool> stopped = false;
  const auto report = [&] {
    const nb::object news = trace.news();
    if (news.is_none()) return;
    line.show(news);
    if (hooked) (*progress)(news);
  };
  const auto tick = [&] {
    report();
    if (stop && nb::bool_((*stop)())) stopped = true;
  };
  std::optional<Salvaged> solved;
  const auto work = [&](const Interrupted& interrupted) {
    request.limits.interrupted = [&] { return stopped || interrupted(); };
    request.on_progress = [&](const Progress& now) { trace.add(now); };
    solved = run_method(*model, method, request, most_nodes);
    trace.finish(solved->result);
    constexpr std::size_t kWorthReturning = 32 << 20;
    if (request.limits.used_bytes() > kWorthReturning) release_free_memory();
  };
  try {
    run_job(work, {threads, tick});
    if (hooked) report();
  } catch (const nb::python_error& error) {
    if (!solved) throw;
    raise_with_result(error.value(), result_object(model, std::move(solved->result), trace));
  }
  nb::object result = result_object(model, std::move(solved->result), trace);
  if (solved->bug) raise_bug(solved->bug, result);
  return result;
}

Typed<"pinch_pomdp.results.Result"> solve_model(
    const SharedModel& model, const std::string& method_name, std::optional<double> gap,
    std::optional<double> relative_gap, std::optional<double> time_limit,
    std::optional<double> memory_limit, std::optional<std::int64_t> max_iterations,
    std::optional<std::int64_t> horizon, const std::optional<ArrayLike>& terminal_values,
    const std::optional<ArrayLike>& beliefs, std::optional<std::int64_t> max_nodes,
    const std::optional<MethodOptions>& options, bool certify, const BoundCertificate* resume,
    std::uint64_t seed, std::int64_t threads, const std::optional<ProgressHook>& progress,
    const std::optional<StopHook>& stop) {
  const Method method = configured_method(method_name, options);
  Request request{.horizon = within<Index>(horizon, "horizon", 1, kLongestHorizon),
                  .seed = seed,
                  .certify = certify};
  if (!horizon) request.horizon = model->data().horizon;
  Limits& limits = request.limits;
  limits.gap = within<double>(gap, "gap", 0);
  limits.relative_gap = within<double>(relative_gap, "relative_gap", 0);
  limits.seconds = seconds_allowed(time_limit, method);
  limits.iterations = within<std::int64_t>(max_iterations, "max_iterations", 1);
  limit_memory(limits, within<double>(memory_limit, "memory_limit", 1));
  add_vectors(request, *model, terminal_values, beliefs);
  if (resume != nullptr) request.resume = resume->certificate;
  warn_of_dead_ends(model, request.horizon);
  return watch_solving(model, method, std::move(request),
                       within<Index>(max_nodes, "max_nodes", 1, 1e6), threads, progress, stop);
}

Typed<"dict[str, pinch_pomdp.results.Method]"> describe_methods() {
  nb::dict methods;
  for (const Method& method : all_methods()) {
    nb::dict options;
    for (const MethodOption& option : method.options) {
      options[to_text(option.name).attr("replace")("-", "_")] =
          fmt::format("{} ({}; default {})", option.help, option.accepts, option.initial);
    }
    methods[to_text(method.name)] = from_package("results", "Method")(
        to_text(method.summary), method.traits.lower_bound, method.traits.upper_bound, options);
  }
  return nb::object(methods);
}

void bind_certificates(nb::module_& module) {
  nb::class_<BoundCertificate>(module, "Certificate", nb::is_final(),
                               "A proof of both bounds, which can be checked without the solver.")
      .def_static(
          "read",
          [](const std::filesystem::path& path, const SharedModel& model) {
            const auto read = std::make_shared<Certificate>();
            run_job([&](const Interrupted&) { *read = read_certificate(path, *model); });
            return BoundCertificate{model, read};
          },
          "path"_a, "model"_a, "Loads one without verifying it. Another model's raises `Refuted`.")
      .def(
          "write",
          [](const BoundCertificate& bound, const std::filesystem::path& path) {
            const bool overridden = discount_overridden(bound.model);
            run_job([&](const Interrupted&) {
              write_certificate(path, *bound.certificate, *bound.model, overridden);
            });
          },
          "path"_a, "Saves it, as `pinch verify` reads it.")
      .def(
          "verify", [](const BoundCertificate& bound) -> Typed<"tuple[float, float]"> {
            Proven proven{};
            run_job([&](const Interrupted&) { proven = verify(*bound.model, *bound.certificate); });
            const Bounds own = Bounds{proven.lower, proven.upper}.in_own_units(*bound.model);
            return nb::object(nb::make_tuple(own.lower, own.upper));
          },
          "The lower and upper bounds that it proves. Raises `Refuted` if they miss its claim.")
      .def_ro("model", &BoundCertificate::model)
      .def_prop_ro("policy", &BoundCertificate::policy)
      .def("__reduce__",
           [](nb::handle_t<BoundCertificate> self) -> Reduced {
             return from_package("_files", "reduce")(self);
           })
      .def("__repr__", [](const BoundCertificate& bound) {
        const Bounds own = bound.claimed();
        return fmt::format("<Certificate: claims {} to {}>", *own.lower, *own.upper);
      });
}

}  // namespace

void bind_solving(nb::module_& module) {
  bind_certificates(module);
  module.def("methods", describe_methods, "The methods of `solve`, by name.");
  module.def("solve", solve_model, "model"_a, "method"_a = "auto", nb::kw_only(),
             "gap"_a = nb::none(), "relative_gap"_a = nb::none(), "time_limit"_a = nb::none(),
             "memory_limit"_a = nb::none(), "max_iterations"_a = nb::none(),
             "horizon"_a = nb::none(), "terminal_values"_a = nb::none(), "beliefs"_a = nb::none(),
             "max_nodes"_a = nb::none(), "options"_a = nb::none(), "certify"_a = false,
             "resume"_a = nb::none(), "seed"_a = 0, "threads"_a = 0, "progress"_a = nb::none(),
             "stop"_a = nb::none(), R"(Finds a policy, and bounds on the optimal value at the start.

Whichever limit is met first ends the run, with the best policy so far. Ctrl-C raises
`Interrupted`, whose `result` holds that policy too.

Args:
    method: One of `methods()`.
    gap: Stops once upper - lower is this small; by default it follows the model.
    relative_gap: The same as a share of the larger bound's size, such as 0.01.
    time_limit: In seconds; by default 60, but none for exact methods. 0 means none.
    memory_limit: The megabytes that the solve may add; by default 80% of what is free.
    max_iterations: Stops after so many.
    horizon: The number of decisions; by default the model's, or else they never end.
    terminal_values: What each state is worth after the last step; of several rows the best counts.
    beliefs: One in each row, for methods that work on a given set.
    max_nodes: Shrinks the policy to a controller of at most so many nodes.
    options: Those of the method, such as {'points': 500}.
    certify: Also makes a `Certificate`.
    resume: Carries on from a certificate, once it is verified.
    seed: For methods that sample.
    threads: The most to use; 0 means one for each core. They change no result.
    progress: Whether to show a status line; by default in a terminal or notebook. A function
        gets the latest `Progress` instead, up to twenty times a second and at the end.
    stop: Is asked as often; once it returns true, the run ends as 'interrupted'.)");
}

}  // namespace pinch::python
