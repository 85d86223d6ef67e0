// A stand-in for pomdp-solve. docs/pomdp-solve.md lists where it differs on purpose.
#include <cstdio>

#include <fmt/core.h>

#include "common/load_model.hpp"
#include "common/program.hpp"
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
  fmt::print("pomdp-solve, as provided by Pinch {}\n", PINCH_VERSION);
  for (const auto& [name, value] : flags.given()) fmt::print("{} = {}\n", name, value);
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
class Solver {
 public:
  Solver(const Settings& settings, const Model& model)
      : settings_(&settings),
        model_(&model),
        run_(model, make_request(settings, model)),
        exact_(run_, settings.exact),
        epochs_(model, exact_, settings.stopping) {}

  int solve() {
    fmt::print("[Initial policy has {} vectors.]\n{}\n", epochs_.stage().nodes.size(), kRule);
    catch_interrupts();
    exact_.attempt([&] {
      while (!finished() && !run_.cut_short()) run_epoch();
    });
    if (line_open_) fmt::print("abandoned\n");
    fmt::print("{}\n", kRule);
    if (!finished()) explain_stop();
    if (epochs_.count() == 0) return kUnfinished;

    // Where the epoch before is saved too, the links of an unfinished iteration can lead into it.
    const bool chained = settings_->horizon && !epochs_.converged() &&
                         (settings_->save_all || settings_->save_penultimate);
    save("", chained ? epochs_.stage() : epochs_.closed());
    if (settings_->save_penultimate) save_alpha(".prev.alpha", epochs_.previous());
    const bool answered = finished() || !settings_->horizon;
    fmt::print("{0}  See file:\n\t{2}.alpha\n\t{2}.pg\n{1}\n",
               answered ? "Solution found." : "Only a shorter horizon was solved.", kRule,
               settings_->prefix);
    fmt::print("Total execution time = {:.2f} secs.\n", uptime());
    return answered ? kSuccess : kUnfinished;
  }

 private:
  bool finished() const { return epochs_.converged() || epochs_.count() == settings_->horizon; }

  /// A client that kills us takes the last whole line for the last epoch whose files it can read.
  void run_epoch() {
    const double started = uptime();
    fmt::print("Epoch: {}...", epochs_.count() + 1);
    std::fflush(stdout);
    line_open_ = true;
    epochs_.step();
    if (settings_->save_all) {
      save(std::to_string(epochs_.count()),
           epochs_.converged() ? epochs_.closed() : epochs_.stage());
    }
    fmt::print("{} vectors in {:.2f} secs. ({:.2f} total) (err={:.2e})\n",
               epochs_.stage().nodes.size(), uptime() - started, uptime(), epochs_.change());
    line_open_ = false;
  }

  void explain_stop() const {
    const std::string message = fmt::format("stopped after {} epochs, before the end: {}",
                                            epochs_.count(), to_string(exact_.stop_reason()));
    fmt::print("[{}]\n", message);
    warn(message);
  }

  void save_alpha(const std::string& suffix, const Stage& stage) const {
    write_stage_alpha(settings_->prefix + suffix, stage, Blocks(model_->states()), kDecimals);
  }

  void save(const std::string& epoch, const Stage& stage) const {
    save_alpha(".alpha" + epoch, stage);
    write_stage_graph(settings_->prefix + ".pg" + epoch, stage, *model_);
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
  fmt::print("[Initializing POMDP ... done.]\n");
  for (const char* suffix : {".alpha", ".pg"}) require_writable(settings.prefix + suffix);
  try {
    return Solver(settings, file.model).solve();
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
  const int status = run_program("pomdp-solve", [&] {
    Flags flags = pomdp_solve_flags();
    if (std::ranges::any_of(arguments, [](const auto& word) {
          return word == "-h" || word == "-help" || word == "--help";
        })) {
      fmt::print("Usage: pomdp-solve -pomdp FILE [opts...]\n{}", flags.usage());
      return kBadOptions;
    }
    flags.parse(arguments);
    const Settings settings(flags);
    input_status = kBadModel;
    print_settings(flags);
    return solve_model(settings);
  });
  return status == kBadInput ? input_status : status;
}
