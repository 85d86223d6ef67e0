// A stand-in for pomdp-solve. docs/pomdp-solve.md lists where it differs on purpose.
#include <cstdio>
#include <exception>
#include <filesystem>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/stale_files.hpp"
#include "io/policies/policy_file.hpp"
#include "io/text/atomic_file.hpp"
#include "io/text/printing.hpp"
#include "pomdp_solve/settings.hpp"

namespace pinch::app {
namespace {

// The original's exit statuses.
constexpr int kBadOptions = 1;
constexpr int kBadModel = 255;
/// Ours, for a run that ended before it had an answer.
constexpr int kUnfinished = 4;

constexpr int kDecimals = 25;
constexpr const char* kRule = "++++++++++++++++++++++++++++++++++++++++";

void print_settings(const Flags& flags) {
  if (flags.has("stdout") && std::freopen(flags.text("stdout").c_str(), "w", stdout) == nullptr) {
    throw OutputError(fmt::format("cannot write {}", flags.text("stdout")));
  }
  print_now(fmt::format("pomdp-solve, as provided by Pinch {}\n", PINCH_VERSION));
  for (const auto& [name, value] : flags.given()) print_now(fmt::format("{} = {}\n", name, value));
}

void save_beliefs(const std::string& path, const std::vector<Belief>& beliefs, Index states) {
  AtomicFile file(path);
  write_records(file.drain(), beliefs.size(), beliefs.size() * states * (kDecimals + 3),
                [&](std::string& out, std::size_t index) {
                  for (const double mass : to_dense(beliefs[index], states)) {
                    append_fixed(out, mass, kDecimals);
                    out += ' ';
                  }
                  out += '\n';
                });
  file.commit();
}

Request make_request(const Settings& settings, const Model& model) {
  Request request{.limits = settings.limits, .horizon = settings.horizon};
  if (!settings.terminal_values.empty()) {
    request.terminal_values = read_terminal_values(settings.terminal_values, model);
  }
  if (settings.grid) {
    request.beliefs = settings.grid_file.empty() ? belief_grid(model, *settings.grid)
                                                 : read_beliefs(settings.grid_file, model);
    if (settings.save_grid) {
      save_beliefs(settings.prefix + ".belief", request.beliefs, model.states());
    }
  }
  if (request.limits.seconds) *request.limits.seconds -= uptime();
  return request;
}

/// Runs the epochs, and reports and saves them as it goes.
class EpochRunner {
 public:
  EpochRunner(const Settings& settings, const Model& model)
      : settings_(&settings),
        model_(&model),
        run_(model, make_request(settings, model)),
        exact_(run_, settings.exact),
        epochs_(model, exact_, settings.stopping) {}

  int solve() {
    print_now(
        fmt::format("[Initial policy has {} vectors.]\n{}\n", epochs_.stage().nodes.size(), kRule));
    catch_interrupts();
    std::exception_ptr failure;
    try {
      const MemoryReserve reserve;
      exact_.attempt([&] {
        while (!finished() && !run_.cut_short()) run_epoch();
      });
    } catch (const std::exception&) {
      failure = std::current_exception();  // The last whole epoch is still sound.
    }
    if (line_open_) print_now("abandoned\n");
    print_now(fmt::format("{}\n", kRule));
    if (!finished() && !failure) explain_stop();
    const bool answered = epochs_.count() > 0 && (finished() || !settings_->horizon);
    if (epochs_.count() > 0) save_result(answered);
    if (failure) std::rethrow_exception(failure);
    return answered ? kSuccess : kUnfinished;
  }

 private:
  void save_result(bool answered) const {
    // Clients take any file under the prefix for the answer, and missing epochs for convergence.
    const std::string prefix = settings_->prefix + (answered ? "" : ".unfinished");
    for (Index epoch = 1; !answered && settings_->save_all && epoch <= epochs_.count(); ++epoch) {
      for (const char* kind : {".alpha", ".pg"}) {
        const std::string suffix = kind + std::to_string(epoch);
        std::error_code never_written;
        std::filesystem::rename(settings_->prefix + suffix, prefix + suffix, never_written);
      }
    }
    // Where the epoch before is saved too, the links of an unfinished iteration can lead into it.
    const bool chained = settings_->horizon && !epochs_.converged() &&
                         (settings_->save_all || settings_->save_penultimate);
    save(prefix, "", chained ? epochs_.stage() : epochs_.closed());
    if (settings_->save_penultimate) save_alpha(prefix + ".prev.alpha", epochs_.previous());
    print_now(fmt::format(
        "{0}  See file:\n\t{2}.alpha\n\t{2}.pg\n{1}\nTotal execution time = {3:.2f} secs.\n",
        answered ? "Solution found." : "Only a shorter horizon was solved.", kRule, prefix,
        uptime()));
  }

  bool finished() const { return epochs_.converged() || epochs_.count() == settings_->horizon; }

  /// A client that kills us takes the last whole line for the last epoch whose files it can read.
  void run_epoch() {
    const double started = uptime();
    print_now(fmt::format("Epoch: {}...", epochs_.count() + 1));
    line_open_ = true;
    epochs_.step();
    if (settings_->save_all) {
      save(settings_->prefix, std::to_string(epochs_.count()),
           epochs_.converged() ? epochs_.closed() : epochs_.stage());
    }
    print_now(fmt::format("{} vectors in {:.2f} secs. ({:.2f} total) (err={:.2e})\n",
                          epochs_.stage().nodes.size(), uptime() - started, uptime(),
                          epochs_.change()));
    line_open_ = false;
  }

  void explain_stop() const {
    const std::string message = fmt::format("stopped after {} epochs, before the end: {}",
                                            epochs_.count(), to_string(exact_.stop_reason()));
    print_now(fmt::format("[{}]\n", message));
    warn(message);
  }

  void save_alpha(const std::string& path, const Stage& stage) const {
    write_stage_alpha(path, stage, Blocks(model_->states()), kDecimals);
  }

  void save(const std::string& prefix, const std::string& epoch, const Stage& stage) const {
    save_alpha(prefix + ".alpha" + epoch, stage);
    write_stage_graph(prefix + ".pg" + epoch, stage, *model_);
  }

  const Settings* settings_;
  const Model* model_;
  Run run_;
  ExactRun exact_;
  Epochs epochs_;
  bool line_open_ = false;
};

int solve_model(const Settings& settings) {
  if (settings.model.empty()) {
    throw InputError("no model was given; use -pomdp FILE, or -h for help");
  }
  const ModelFile file = load_model(settings.model, settings.discount);
  if (!file.model.ordinary()) {
    throw InputError(
        "pomdp-solve takes no forbidden actions, 'horizon:', 'from-step:' or 'terminal-values:'; "
        "use pinch solve");
  }
  print_now("[Initializing POMDP ... done.]\n");
  for (const char* suffix : {".alpha", ".pg"}) require_writable(settings.prefix + suffix);
  try {
    return EpochRunner(settings, file.model).solve();
  } catch (const DiscountError& error) {
    throw LocatedError(file.at_discount(error.what()));
  }
}

}  // namespace
}  // namespace pinch::app

int main(int argc, char** argv) {
  using namespace pinch::app;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  int input_status = kBadOptions;
  StaleFiles stale;
  const int status = run_program("pomdp-solve", [&] {
    Flags flags = pomdp_solve_flags();
    if (std::ranges::any_of(arguments, [](const auto& word) {
          return word == "-h" || word == "-help" || word == "--help";
        })) {
      print_now(fmt::format("Usage: pomdp-solve -pomdp FILE [opts...]\n{}", flags.usage()));
      return kBadOptions;
    }
    const auto watch_results = [&] {
      if (flags.has("pomdp")) stale.watch(result_files(flags), input_files(flags));
    };
    try {
      flags.parse(arguments);
    } catch (const pinch::InputError&) {
      watch_results();
      throw;
    }
    watch_results();
    std::vector<std::filesystem::path> outputs = result_files(flags);
    outputs.emplace_back(flags.text("stdout"));
    pinch::require_distinct(outputs, input_files(flags));
    const Settings settings(flags);
    input_status = kBadModel;
    print_settings(flags);
    return solve_model(settings);
  });
  // Even a success leaves some, if an earlier run had more epochs.
  stale.set_aside_unchanged();
  return status == kBadInput ? input_status : status;
}
