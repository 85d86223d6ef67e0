#include <exception>
#include <filesystem>

#include <fmt/format.h>

#include "appl/options.hpp"
#include "base/memory.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/policy_file.hpp"
#include "pinch/solve.hpp"
#include "policy/controller.hpp"
#include "solvers/salvage.hpp"

namespace pinch::app::appl {
namespace {

/// R's client finds its figures by counting these lines, so their layout is APPL's exactly.
class BoundsTable {
 public:
  explicit BoundsTable(const Model& model) : model_(model) {}

  /// Prints a row each time the time has grown by a quarter.
  void show(Progress progress) {
    progress.seconds = uptime() - started_;
    if (!opened_) {
      print_now(fmt::format("  initialization time : {:.2f}s\n\n", progress.seconds));
      print_header();
      opened_ = true;
    }
    latest_ = progress;
    if (progress.seconds < next_seconds_) return;
    next_seconds_ = 1.25 * progress.seconds + 0.01;
    print_row();
  }

  void close(const Result& result) {
    next_seconds_ = 0;
    show({result.iterations, result.bounds, result.policy.first_stage().nodes.size(),
          latest_.beliefs});
    print_now(fmt::format("{:-<79}\n\n", ""));
  }

  void print_summary() const {
    print_header();
    print_row();
    print_now(fmt::format("{:-<79}\n\n", ""));
  }

  std::int64_t iteration() const { return latest_.iteration; }
  double seconds() const { return uptime() - started_; }

 private:
  static void print_header() {
    print_now(fmt::format(
        "{0:-<79}\n Time   |#Trial |#Backup |LBound    |UBound    |Precision  |#Alphas |#Beliefs  "
        "\n{0:-<79}\n",
        ""));
  }

  void print_row() const {
    const Bounds bounds = latest_.bounds.in_own_units(model_);
    print_now(fmt::format(" {:<7.2f} {:<7} {:<8} {:<10g} {:<10g} {:<11g} {:<8} {:<8} \n",
                          latest_.seconds, latest_.iteration, latest_.iteration,
                          bounds.lower.value_or(-kInfinity), bounds.upper.value_or(kInfinity),
                          bounds.gap().value_or(kInfinity), latest_.vectors, latest_.beliefs));
  }

  const Model& model_;
  double started_ = uptime();
  double next_seconds_ = 0;
  bool opened_ = false;
  Progress latest_;
};

void print_stop_reason(const Options& options, const Result& result, double seconds) {
  if (result.stop_reason == StopReason::kConverged) {
    print_now(
        fmt::format("SARSOP finishing ...\n  target precision reached\n  target precision  : {:f}\n"
                    "  precision reached : {:f} \n\n",
                    options.precision, result.bounds.gap().value_or(kInfinity)));
  } else if (result.stop_reason == StopReason::kTimeLimit) {
    print_now(
        fmt::format("SARSOP finishing ...\n  Preset timeout reached\n  Timeout     : {:f}s\n"
                    "  Actual Time : {:f}s\n\n",
                    options.timeout.value_or(0), seconds));
  } else {
    warn(fmt::format("stopped short of the precision: {}", to_string(result.stop_reason)));
  }
}

/// Zero, a negative number and infinity all mean that there is no limit.
template <typename Number>
std::optional<Number> given(std::optional<Number> limit) {
  return limit > 0 && limit < kInfinity ? limit : std::nullopt;
}

Request make_request(const Options& options) {
  return {.limits = {.gap = options.precision,
                     .seconds = given(options.timeout),
                     .memory_bytes = allowed_bytes(given(options.memory)),
                     .iterations = given(options.trials),
                     .interrupted = interrupted}};
}

void save_at_intervals(Request& request, const Model& model, const Options& options,
                       const BoundsTable& table) {
  if (model.has_forbidden_actions()) {
    throw InputError("--policy-interval does not take forbidden actions");
  }
  // A method hands over its policy in mid-run as part of a certificate.
  request.certify = true;
  request.checkpoint_seconds = options.policy_interval.value_or(kInfinity);
  request.on_checkpoint = [&](const Certificate& checkpoint) {
    const std::string stem = std::filesystem::path(options.output).replace_extension().string();
    try {
      write_policy(fmt::format("{}_{}_{:.2f}.policy", stem, table.iteration(), table.seconds()),
                   PolicyFormat::kAppl, checkpoint.policy, model, options.model);
    } catch (const OutputError& error) {
      warn(error.what());  // The final policy may still be written.
    }
  };
}

void solve_and_save(const Model& model, const Options& options) {
  const Method method = find_method(options.fib ? "fib" : (options.qmdp ? "qmdp" : "auto"));
  Request request = make_request(options);
  check_request(model, method, request);
  catch_interrupts();
  print_now("SARSOP initializing ...\n");
  BoundsTable table(model);
  const bool bound_only = options.fib || options.qmdp;
  if (!bound_only) request.on_progress = [&](const Progress& progress) { table.show(progress); };
  if (!bound_only && given(options.policy_interval)) {
    save_at_intervals(request, model, options, table);
  }
  auto [result, bug] = [&] {
    const MemoryReserve reserve;
    return solve_or_salvage(model, method, request);
  }();
  if (!bound_only && !bug) {
    // APPL's policies hold only what matters from the start, and R's clients expect as much.
    if (is_controller(result.policy)) {
      keep_reachable(result.policy, start_nodes(result.policy, model));
    }
    table.close(result);
    print_stop_reason(options, result, table.seconds());
    table.print_summary();
  }
  print_now(fmt::format("Writing out policy ...\n  output file : {}\n\n", options.output));
  write_policy(options.output, PolicyFormat::kAppl, result.policy, model, options.model);
  if (bug) std::rethrow_exception(bug);
}

void pomdpsol(const Options& options) {
  require_writable(options.output);
  print_now(fmt::format("\nLoading the model ...\n  input file   : {}\n", options.model));
  const ModelFile file = load_model(options.model);
  print_now(fmt::format("  loading time : {:.2f}s \n\n", uptime()));
  try {
    solve_and_save(file.model, options);
  } catch (const DiscountError& error) {
    throw LocatedError(file.at_discount(error.what()));
  }
}

}  // namespace
}  // namespace pinch::app::appl

int main(int argc, char** argv) {
  using namespace pinch::app::appl;
  return run({"pomdpsol",
              "Solves a POMDP, and writes its policy as XML.",
              {Topic::kSolving},
              pomdpsol,
              &Options::output},
             argc, argv);
}
