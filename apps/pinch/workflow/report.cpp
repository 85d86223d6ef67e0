#include <algorithm>
#include <filesystem>
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/policies/shape.hpp"
#include "io/reports/experiment_tables.hpp"
#include "io/reports/figures.hpp"
#include "io/reports/wording.hpp"
#include "io/text/escape.hpp"
#include "io/text/words.hpp"
#include "pinch/commands.hpp"
#include "pinch/policy_file.hpp"
#include "pinch/workflow/jobs.hpp"
#include "pinch/workflow/report_file.hpp"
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
  std::string title;
  std::int64_t depth = ExplainOptions().depth;
  std::int64_t graph_nodes = kDefaultGraphNodes;
  double time_limit = ExplainOptions().seconds.value_or(0);
  std::optional<double> gap;
  std::optional<double> relative_gap;
};

/// The files that were named, by what they turn out to be.
struct Inputs {
  explicit Inputs(const ReportOptions& options) : model(options.model), paths{options.model} {
    for (const std::string& path : options.inputs) sort(path);
  }

  void sort(const std::string& path) {
    paths.push_back(result_file(path));
    if (has_model_suffix(path) && !fs::is_directory(path)) {
      model = path;
    } else if (Source source = read_source(result_file(path)); is_trace(source)) {
      traces.push_back(read_trace(source, path.substr(0, path.rfind(".trace.csv"))));
    } else if (is_simulation(source)) {
      for (SimulatedReturns& player : read_returns(source)) returns.push_back(std::move(player));
    } else if (is_summary(source)) {
      summaries.emplace_back(path, read_summary(source));
    } else {
      policies.push_back(std::move(source));
      // An .alpha and a .pg side by side are read together.
      const std::string zipped = path.ends_with(".gz") ? ".gz" : "";
      const fs::path plain = path.substr(0, path.size() - zipped.size());
      for (const char* suffix : {".alpha", ".pg"}) {
        paths.push_back(fs::path(plain).replace_extension(suffix + zipped));
      }
    }
  }

  std::string model;
  std::vector<fs::path> paths;
  std::vector<Trace> traces;
  std::vector<Source> policies;
  std::vector<SimulatedReturns> returns;
  std::vector<std::pair<std::string, BatchSummary>> summaries;
};

std::string title_of(const ReportOptions& options, const Inputs& inputs) {
  if (!options.title.empty()) return options.title;
  return inputs.model.empty() ? "Pinch report" : output_prefix("", inputs.model);
}

/// What `solve --json` prints reads as a batch of one job without a model's name.
bool is_single_solve(const BatchSummary& summary) {
  return summary.results.size() == 1 && summary.results[0].model.empty();
}

class Report {
 public:
  explicit Report(const ReportOptions& options)
      : options_(options),
        inputs_(options),
        file_(options.output, title_of(options, inputs_), inputs_.paths) {}

  void write() {
    if (!inputs_.model.empty()) {
      add_model(load_model(inputs_.model, options_.discount, options_.property).model);
    } else if (!inputs_.policies.empty()) {
      add_policies_alone();
    }
    add_traces();
    if (!inputs_.returns.empty()) add_returns();
    for (const auto& [path, summary] : inputs_.summaries) add_batch(path, summary);
    file_.save_page();
  }

 private:
  void add_model(const Model& model) {
    std::vector<NamedPolicy> policies;
    std::vector<Section> sections{{"Model", {describe_model(model)}}};
    for (const Source& source : inputs_.policies) {
      PolicyFile read = load_policy(source, model);
      const bool whole = read.policy.finite || !read.criterion.horizon;
      policies.push_back({source.name(), std::make_shared<const Policy>(std::move(read.policy))});
      if (policies.size() > 1) continue;
      if (whole) {
        explain_into(sections, model, policies[0]);
      } else {
        note(fmt::format("{} holds only a first decision, and so is not explained", source.name()));
      }
    }
    const std::vector<std::string> bounds = bounds_found();
    std::vector<std::string>& opening = sections[0].sentences;
    opening.insert(opening.begin() + 1, bounds.begin(), bounds.end());
    if (model.states() == 2 && !policies.empty()) {
      const bool has_thresholds = sections.size() > 1 && sections[1].heading == kThresholdsHeading;
      if (!has_thresholds) sections.insert(sections.begin() + 1, {"Value function"});
      sections[1].figures.push_back({"value", value_chart(model, policies)});
    }
    for (const Section& section : sections) file_.add(section);
    for (const NamedPolicy& policy : policies) add_graph(model, policy);
  }

  /// A policy that cannot be played to its end still leaves the rest of the page to be drawn.
  void explain_into(std::vector<Section>& sections, const Model& model,
                    const NamedPolicy& named) const {
    ExplainOptions asked;
    asked.depth = static_cast<Index>(options_.depth);
    asked.seconds = options_.time_limit > 0 ? std::optional(options_.time_limit) : std::nullopt;
    try {
      sections = explanation_sections(model, explain(model, named.policy, asked));
      if (inputs_.policies.size() > 1) sections[0].heading += ": " + named.name;
    } catch (const InputError& error) {
      warn(fmt::format("{} is not explained: {}", named.name, error.what()));
    }
  }

  /// A sentence for each trace and each output of `solve --json`.
  std::vector<std::string> bounds_found() const {
    std::vector<std::pair<std::string, Bounds>> runs;
    for (const Trace& trace : inputs_.traces) {
      const auto last = [](const Curve& curve) {
        return curve.empty() ? std::nullopt : std::optional(curve.back()[1]);
      };
      runs.emplace_back(trace.name, Bounds{last(trace.lower), last(trace.upper)});
    }
    for (const auto& [path, summary] : inputs_.summaries) {
      if (!is_single_solve(summary)) continue;
      runs.emplace_back(path, Bounds{summary.results[0].lower, summary.results[0].upper});
    }
    std::vector<std::string> sentences;
    sentences.reserve(runs.size());
    for (const auto& [name, bounds] : runs) {
      sentences.push_back(fmt::format("{} optimal value is {}.",
                                      runs.size() == 1 ? "The" : fmt::format("By {}, the", name),
                                      describe_bounds(bounds)));
    }
    return sentences;
  }

  void add_graph(const Model& model, const NamedPolicy& named) {
    const Policy& policy = *named.policy;
    if (!is_controller(policy) && !std::holds_alternative<StochasticController>(policy.form))
      return;
    const std::string dot =
        policy_graph(model, named.policy, static_cast<Index>(options_.graph_nodes));
    file_.add({inputs_.policies.size() > 1 ? "Policy graph: " + named.name : "Policy graph",
               {"Each node gives its action and the mean belief there.",
                "Each edge gives its observation and its chance."}});
    file_.add_graph(dot);
  }

  void add_policies_alone() {
    const Model model = model_to_fit(inputs_.policies);
    std::vector<NamedPolicy> policies;
    for (const Source& file : inputs_.policies) {
      policies.push_back(
          {file.name(), std::make_shared<const Policy>(load_values(file, model, false))});
      if (!policies.back().policy->has_vectors()) {
        throw InputError(
            fmt::format("{} cannot be drawn without its model; name that too", file.name()));
      }
    }
    if (model.states() == 2) {
      Section section{"Value function"};
      section.figures.push_back({"value", value_chart(model, policies)});
      file_.add(section);
    }
    note("name the model too, to have a policy explained and its graph drawn");
  }

  void add_traces() {
    if (inputs_.traces.empty()) return;
    Section section{"Progress"};
    section.figures.push_back({"bounds", bounds_chart("Bounds at the start", inputs_.traces)});
    section.figures.push_back({"gap", gap_chart(inputs_.traces)});
    std::erase_if(section.figures,
                  [](const Figure& figure) { return figure.chart.series.empty(); });
    file_.add(section);
  }

  void add_returns() {
    Table table{.alignment = "lrl", .rows = {{"player", "mean", "95% interval"}}};
    for (const auto& [name, mean, interval, quantiles] : inputs_.returns) {
      table.rows.push_back(
          {name, fmt::format("{:.6g}", mean),
           interval.empty() ? "" : fmt::format("{:.6g} to {:.6g}", interval[0], interval[1])});
    }
    Section section{"Simulation"};
    section.figures.push_back({"returns", returns_chart(inputs_.returns)});
    section.tables.push_back(std::move(table));
    file_.add(section);
  }

  void add_batch(const std::string& path, const BatchSummary& summary) {
    Table jobs = jobs_table(summary);
    Section section{inputs_.summaries.size() > 1 || is_single_solve(summary) ? path : "Results"};
    if (is_single_solve(summary)) {
      section.tables.push_back(std::move(jobs));
      return file_.add(section);
    }
    const Experiment experiment(summary, result_file(path).parent_path());
    const GapTarget target = options_.gap
                                 ? GapTarget{*options_.gap, false}
                                 : GapTarget{options_.relative_gap.value_or(GapTarget().size)};
    section.tables = experiment_tables(experiment, target);
    file_.add(section);
    file_.save(file_.beside("table", ".csv"), table_csv(experiment_numbers(experiment, target)));
    file_.save(file_.beside("table", ".tex"), "% Needs \\usepackage{booktabs,graphicx}.\n" +
                                                  joined(section.tables, "\n", table_latex));
    jobs.caption = fmt::format("All {}", counted(summary.results.size(), "job"));
    file_.page().folded_table(std::move(jobs));
    add_anytime_charts(experiment);
  }

  void add_anytime_charts(const Experiment& experiment) {
    Section section{"Bounds over time"};
    if (experiment.seeds > 1) {
      section.sentences.push_back(
          fmt::format("Each line is the median of {} seeds.", experiment.seeds));
    }
    // Every method of the page has its place in the list, and so its colour, in every chart.
    for (const std::string& method : experiment.methods) {
      if (std::ranges::count(methods_, method) == 0) methods_.push_back(method);
    }
    const std::vector<std::string> names = short_names(experiment.models);
    for (std::size_t model = 0; model < names.size(); ++model) {
      std::vector<Trace> traces(methods_.size());
      for (std::size_t method = 0; method < experiment.methods.size(); ++method) {
        Trace& trace =
            traces[std::ranges::find(methods_, experiment.methods[method]) - methods_.begin()];
        trace = experiment.trials[model][method].median_trace();
        trace.name = experiment.methods[method];
      }
      Chart chart = bounds_chart(names[model], traces);
      if (chart.series.empty()) continue;
      section.figures.push_back(
          {"anytime." + identifier(names[model]).substr(0, 100), std::move(chart)});
    }
    if (!section.figures.empty()) file_.add(section);
  }

  const ReportOptions& options_;
  Inputs inputs_;
  ReportFile file_;
  std::vector<std::string> methods_;
};

}  // namespace

Command report_command() {
  const auto options = std::make_shared<ReportOptions>();
  return {
      .name = "report",
      .summary = "Explain policies, and draw traces, simulations and batches, on one HTML page",
      .arguments =
          {required(
               {"FILE", &options->inputs,
                "A model, traces, policies, output of --json, and batches' folders, in any mix"}),
           {"-o,--output", &options->output, "The page; its charts go beside it as SVG", "FILE"},
           {"--model", &options->model, "The policies' model, if its name has no usual suffix",
            "MODEL"},
           discount_argument(options->discount),
           property_argument(options->property),
           {"--title", &options->title, "Heads the page (default: the model's name)", "TEXT"},
           {"--depth", &options->depth, "The number of decisions in the tree", "N", 1, 1000},
           {"--graph-nodes", &options->graph_nodes, "The most nodes in a policy graph", "N", 1,
            200},
           {"--time-limit", &options->time_limit,
            "Seconds for each solve behind the value of information; 0 means no limit", "S", 0},
           {.names = "--gap",
            .field = &options->gap,
            .help = "Time a batch's runs to this gap, such as 0.01 or 1% (default: 1%)",
            .value_name = "G",
            .least = 0,
            .share = &options->relative_gap}},
      .run = [options] {
        Report(*options).write();
        return kSuccess;
      }};
}

}  // namespace pinch::app
