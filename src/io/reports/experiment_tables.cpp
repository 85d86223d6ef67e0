#include "io/reports/experiment_tables.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "io/text/words.hpp"

namespace pinch {
namespace {

constexpr int kBoundDigits = 5;

struct Cell {
  std::string text;
  std::optional<double> merit;  ///< As rounded, so that cells that read the same tie.
};

using CellMaker = std::function<Cell(const Trials&)>;

Cell bound_cell(const Trials& trials, std::optional<double> JobResult::*bound) {
  const std::optional<Spread> spread = trials.spread(bound);
  if (!spread) return {};
  Cell cell{significant(spread->mean, kBoundDigits)};
  cell.merit = (bound == &JobResult::lower ? 1 : -1) * to_number(cell.text).value_or(0);
  const std::size_t point = cell.text.find('.');
  const std::size_t decimals = point == std::string::npos ? 0 : cell.text.size() - point - 1;
  const double deviation = spread->deviation.value_or(0);
  const std::string shown = cell.text.find('e') == std::string::npos
                                ? fmt::format("{:.{}f}", deviation, decimals)
                                : significant(deviation, 2);
  if (to_number(shown) > 0) cell.text += " ± " + shown;
  return cell;
}

Cell time_cell(const Trials& trials, const GapTarget& target) {
  const std::optional<double> seconds = trials.seconds_to(target);
  if (!seconds) return {};
  if (*seconds == kInfinity) return {"not reached"};
  const std::string text = significant(std::max(*seconds, 1e-4), 2);
  return {text, -to_number(text).value_or(0)};
}

void add_row(Table& table, std::string name, const std::vector<Cell>& cells) {
  const std::optional<double> best = std::ranges::max(cells, {}, &Cell::merit).merit;
  std::vector<std::string> row{std::move(name)};
  for (const Cell& cell : cells) {
    if (best && cell.merit == best && cells.size() > 1)
      table.bold.emplace(table.rows.size(), row.size());
    row.push_back(cell.text);
  }
  table.rows.push_back(std::move(row));
}

/// Says so if runs failed, since the figures are then those of the others.
Cell with_failures(Cell cell, const Trials& trials) {
  if (cell.text.empty()) cell.text = "–";
  if (trials.failures.empty()) return cell;
  if (trials.solved.empty()) return {trials.failures[0]};
  cell.text += fmt::format(" ({} failed)", trials.failures.size());
  return cell;
}

void add_table(std::vector<Table>& tables, const Experiment& experiment, std::string caption,
               const CellMaker& make) {
  Table table{.caption = std::move(caption), .alignment = "l", .rows = {{"model"}}};
  std::vector<std::vector<Cell>> cells(experiment.models.size());
  for (std::size_t method = 0; method < experiment.methods.size(); ++method) {
    const auto blank = [&](const std::vector<Trials>& row) {
      return make(row[method]).text.empty();
    };
    if (std::ranges::all_of(experiment.trials, blank)) continue;
    table.alignment += 'r';
    table.rows[0].push_back(experiment.methods[method]);
    for (std::size_t model = 0; model < cells.size(); ++model) {
      const Trials& trials = experiment.trials[model][method];
      cells[model].push_back(with_failures(make(trials), trials));
    }
  }
  if (table.alignment.size() == 1) return;
  const std::vector<std::string> names = short_names(experiment.models);
  for (std::size_t model = 0; model < cells.size(); ++model)
    add_row(table, names[model], cells[model]);
  tables.push_back(std::move(table));
}

}  // namespace

Table jobs_table(const BatchSummary& summary) {
  const auto shown = [](std::optional<double> value, int digits) {
    return value ? fmt::format("{:.{}g}", *value, digits) : "";
  };
  Table table{.alignment = "lllrrrrrl"};
  table.rows.push_back(
      {"model", "method", "status", "lower", "upper", "gap", "vectors", "seconds", "cause"});
  for (const JobResult& result : summary.results) {
    table.rows.push_back(
        {result.model, result.variant.label(), result.status, shown(result.lower, 7),
         shown(result.upper, 7), shown(result.gap(), 3), shown(result.vectors, 12),
         result.seconds ? fmt::format("{:.3f}", *result.seconds) : "", result.cause});
  }
  return table;
}

std::vector<std::string> short_names(const std::vector<std::string>& models) {
  std::vector<std::string> names;
  for (std::filesystem::path path : models) {
    if (path.extension() == ".gz") path.replace_extension();
    names.push_back(path.replace_extension());
  }
  const std::multiset<std::string> all(names.begin(), names.end());
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (all.count(names[index]) > 1) names[index] = models[index];
  }
  return names;
}

std::vector<Table> experiment_tables(const Experiment& experiment, const GapTarget& target) {
  const auto over_seeds = [&](std::string_view what) {
    return experiment.seeds > 1 ? fmt::format(": the {} of {} seeds", what, experiment.seeds) : "";
  };
  const std::string spread = over_seeds("mean and standard deviation");
  std::vector<Table> tables;
  add_table(tables, experiment,
            fmt::format("Lower bound on the optimal value{}. Higher is better.", spread),
            [](const Trials& trials) { return bound_cell(trials, &JobResult::lower); });
  add_table(tables, experiment,
            fmt::format("Upper bound on the optimal value{}. Lower is better.", spread),
            [](const Trials& trials) { return bound_cell(trials, &JobResult::upper); });
  add_table(tables, experiment,
            fmt::format("Seconds to a gap of {}{}.", target.text(), over_seeds("median")),
            [&](const Trials& trials) { return time_cell(trials, target); });
  return tables;
}

Table experiment_numbers(const Experiment& experiment, const GapTarget& target) {
  Table table{.rows = {{"model"}}};
  for (const std::string& method : experiment.methods) {
    for (const char* column :
         {"runs", "lower", "lower sd", "upper", "upper sd", "seconds to gap"}) {
      table.rows[0].push_back(fmt::format("{} {}", method, column));
    }
  }
  for (std::size_t model = 0; model < experiment.models.size(); ++model) {
    std::vector<std::string>& row = table.rows.emplace_back(1, experiment.models[model]);
    for (const Trials& trials : experiment.trials[model]) {
      row.push_back(std::to_string(trials.solved.size()));
      for (const auto bound : {&JobResult::lower, &JobResult::upper}) {
        const std::optional<Spread> spread = trials.spread(bound);
        row.push_back(spread ? exact_or(spread->mean, "") : "");
        row.push_back(spread ? exact_or(spread->deviation, "") : "");
      }
      const std::optional<double> seconds = trials.seconds_to(target);
      row.push_back(seconds == kInfinity ? "" : exact_or(seconds, ""));
    }
  }
  return table;
}

}  // namespace pinch
