#include <filesystem>
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/policies/shape.hpp"
#include "io/reports/controller_graph.hpp"
#include "io/reports/figures.hpp"
#include "io/reports/page.hpp"
#include "pinch/commands.hpp"
#include "pinch/policy_file.hpp"
#include "pinch/workflow/child_process.hpp"
#include "pinch/workflow/jobs.hpp"
#include "pinch/workflow/results.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

struct ReportOptions {
  std::vector<std::string> inputs;
  std::string output = "report.html";
  std::string model;
  std::optional<double> discount;
  std::string property;
  std::string title = "Pinch report";
};

class Report {
 public:
  explicit Report(const ReportOptions& options)
      : options_(options),
        model_path_(options.model),
        inputs_{options.model},
        page_(options.title) {
    for (const std::string& path : options.inputs) sort_input(path);
  }

  void write() {
    require_distinct({options_.output}, inputs_);
    require_writable(options_.output);
    add_traces();
    if (!policy_files_.empty()) add_policies();
    if (!returns_.empty()) add_returns();
    for (const auto& [name, summary] : summaries_) {
      page_.heading(name);
      page_.table(summary_table(summary));
    }
    save(options_.output, page_.html());
  }

 private:
  void sort_input(const std::string& path) {
    inputs_.push_back(result_file(path));
    if (has_model_suffix(path) && !fs::is_directory(path)) {
      model_path_ = path;
    } else if (Source source = read_source(result_file(path)); is_trace(source)) {
      traces_.push_back(read_trace(source, path.substr(0, path.rfind(".trace.csv"))));
    } else if (is_simulation(source)) {
      for (SimulatedReturns& player : read_returns(source)) returns_.push_back(std::move(player));
    } else if (is_summary(source)) {
      summaries_.emplace_back(path, read_summary(source));
    } else {
      policy_files_.push_back(std::move(source));
      // An .alpha and a .pg side by side are read together.
      const std::string zipped = path.ends_with(".gz") ? ".gz" : "";
      const fs::path plain = path.substr(0, path.size() - zipped.size());
      for (const char* suffix : {".alpha", ".pg"}) {
        inputs_.push_back(fs::path(plain).replace_extension(suffix + zipped));
      }
    }
  }

  fs::path beside(const std::string& suffix) const {
    return fs::path(options_.output).replace_extension(suffix);
  }

  void save(const fs::path& path, std::string_view text) const {
    require_distinct({path}, inputs_);
    write_file(path, text);
    fmt::print("wrote    {}\n", path.string());
  }

  void add_chart(const Chart& chart, const std::string& name) {
    if (chart.series.empty()) return;
    const std::string svg = to_svg(chart);
    page_.picture(svg);
    save(beside(name + ".svg"), svg);
  }

  void add_traces() {
    if (!traces_.empty()) page_.heading("Progress");
    add_chart(bounds_chart(traces_), "bounds");
    add_chart(gap_chart(traces_), "gap");
  }

  void add_policies() {
    const Model model = model_path_.empty()
                            ? model_to_fit(policy_files_)
                            : load_model(model_path_, options_.discount, options_.property).model;
    std::vector<NamedPolicy> policies;
    policies.reserve(policy_files_.size());
    for (const Source& file : policy_files_) {
      policies.push_back({file.name(), load_values(file, model, !model_path_.empty())});
      if (model_path_.empty() && !policies.back().policy.has_vectors()) {
        throw InputError(
            fmt::format("{} cannot be drawn without its model; name that too", file.name()));
      }
    }
    if (model.states() == 2) {
      page_.heading("Value function");
      add_chart(value_chart(model, policies), "value");
    }
    if (model_path_.empty()) {
      note("a policy graph starts from the model's start; name the model to have it drawn");
      return;
    }
    int graphs = 0;
    for (const auto& [name, policy] : policies) {
      if (!policy.has_vectors() || !is_controller(policy)) continue;
      page_.heading("Policy graph: " + name);
      add_graph(controller_dot(model, policy),
                ++graphs == 1 ? "graph" : fmt::format("graph{}", graphs));
    }
  }

  void add_graph(const std::string& dot, const std::string& name) {
    save(beside(name + ".dot"), dot);
    if (const auto svg = output_of("dot -Tsvg", beside(name + ".dot"))) {
      page_.picture(*svg);
      save(beside(name + ".svg"), *svg);
    } else {
      note("the policy graph is shown as text; install Graphviz to have it drawn");
      page_.preformatted(dot);
    }
  }

  void add_returns() {
    page_.heading("Simulation");
    add_chart(returns_chart(returns_), "returns");
    std::vector<std::vector<std::string>> rows{{"player", "mean", "95% interval"}};
    for (const auto& [name, mean, interval, quantiles] : returns_) {
      rows.push_back(
          {name, fmt::format("{:.6g}", mean),
           interval.empty() ? "" : fmt::format("{:.6g} to {:.6g}", interval[0], interval[1])});
    }
    page_.table(rows);
  }

  const ReportOptions& options_;
  std::string model_path_;
  std::vector<fs::path> inputs_;
  std::vector<Trace> traces_;
  std::vector<Source> policy_files_;
  std::vector<SimulatedReturns> returns_;
  std::vector<std::pair<std::string, BatchSummary>> summaries_;
  HtmlPage page_;
};

}  // namespace

Command report_command() {
  const auto options = std::make_shared<ReportOptions>();
  return {
      .name = "report",
      .summary = "Draw traces, policies, simulations and batches on one HTML page",
      .arguments =
          {required(
               {"FILE", &options->inputs,
                "A model, traces, policies, output of --json, and batches' folders, in any mix"}),
           {"-o,--output", &options->output, "The page; its charts go beside it as SVG", "FILE"},
           {"--model", &options->model, "The policies' model, if its name has no usual suffix",
            "MODEL"},
           discount_argument(options->discount),
           property_argument(options->property),
           {"--title", &options->title, "Heads the page", "TEXT"}},
      .run = [options] {
        Report(*options).write();
        return kSuccess;
      }};
}

}  // namespace pinch::app
