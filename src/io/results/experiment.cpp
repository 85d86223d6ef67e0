#include "io/results/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include <fmt/format.h>

#include "pinch/statistics.hpp"

namespace pinch {
namespace {

/// A bound holds from when it is found until the next is.
std::optional<double> bound_at(const Curve& curve, double seconds) {
  const auto later =
      std::ranges::upper_bound(curve, seconds, {}, [](const auto& point) { return point[0]; });
  return later == curve.begin() ? std::nullopt : std::optional((*std::prev(later))[1]);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// It starts once every run has the bound.
Curve median_curve(const std::vector<Trace>& traces, Curve Trace::*bound) {
  std::vector<const Curve*> curves;
  std::set<double> times;
  for (const Trace& trace : traces) {
    if (!(trace.*bound).empty()) curves.push_back(&(trace.*bound));
    for (const auto& [seconds, value] : trace.*bound) times.insert(seconds);
  }
  Curve middle;
  for (const double seconds : times) {
    std::vector<double> values;
    for (const Curve* curve : curves) {
      if (const std::optional<double> value = bound_at(*curve, seconds)) values.push_back(*value);
    }
    if (values.size() == curves.size()) middle.push_back({seconds, median(std::move(values))});
  }
  return middle;
}

double seconds_to_gap(const JobResult& run, const Trace& trace, const GapTarget& target) {
  for (const auto& [seconds, gap] : trace.gap) {
    const std::optional<double> lower = bound_at(trace.lower, seconds);
    const std::optional<double> upper = bound_at(trace.upper, seconds);
    if (lower && upper && target.met_by(*lower, *upper)) return seconds;
  }
  const bool met = run.lower && run.upper && target.met_by(*run.lower, *run.upper);
  return met ? run.seconds.value_or(kInfinity) : kInfinity;
}

Trace trace_of(const JobResult& run, const std::filesystem::path& folder) {
  for (const std::string& file : run.files) {
    std::error_code missing;
    if (!file.ends_with(".trace.csv") || !is_regular_file(folder / file, missing)) continue;
    if (const Source source = read_source(folder / file); is_trace(source)) {
      return read_trace(source, "");
    }
  }
  return {};
}

/// Puts points=20 before points=100.
struct ByNumbersWithin {
  bool operator()(const std::string& left, const std::string& right) const {
    return strverscmp(left.c_str(), right.c_str()) < 0;
  }
};

/// Numbers the keys in order, and lists them.
std::vector<std::string> numbered(std::map<std::string, std::size_t, ByNumbersWithin>& places) {
  std::vector<std::string> names;
  for (auto& [name, place] : places) {
    place = names.size();
    names.push_back(name);
  }
  return names;
}

}  // namespace

std::string GapTarget::text() const {
  return relative ? fmt::format("{:g}%", 100 * size) : fmt::format("{:g}", size);
}

bool GapTarget::met_by(double lower, double upper) const {
  return upper - lower <= size * (relative ? std::max(std::abs(lower), std::abs(upper)) : 1);
}

std::optional<Spread> Trials::spread(std::optional<double> JobResult::*bound) const {
  Statistics values;
  for (const JobResult& run : solved) {
    const std::optional<double>& value = run.*bound;
    if (!value) return std::nullopt;
    values.add(*value);
  }
  if (solved.empty()) return std::nullopt;
  return Spread{values.mean(),
                solved.size() > 1 ? std::optional(values.deviation()) : std::nullopt};
}

std::optional<double> Trials::seconds_to(const GapTarget& target) const {
  const auto has_gap = [](const JobResult& run) { return run.seconds && run.gap(); };
  if (std::ranges::none_of(solved, has_gap)) return std::nullopt;
  std::vector<double> times(failures.size(), kInfinity);
  for (std::size_t run = 0; run < solved.size(); ++run) {
    times.push_back(seconds_to_gap(solved[run], traces[run], target));
  }
  return median(std::move(times));
}

Trace Trials::median_trace() const {
  return {.lower = median_curve(traces, &Trace::lower),
          .upper = median_curve(traces, &Trace::upper)};
}

Experiment::Experiment(const BatchSummary& summary, const std::filesystem::path& folder) {
  const auto column = [](const JobResult& run) {
    const auto& [method, settings, seed] = run.variant;
    return settings.empty() ? method : fmt::format("{} {}", method, settings);
  };
  std::map<std::string, std::size_t, ByNumbersWithin> rows;
  std::map<std::string, std::size_t, ByNumbersWithin> columns;
  for (const JobResult& run : summary.results) {
    rows.try_emplace(run.model);
    columns.try_emplace(column(run));
  }
  models = numbered(rows);
  methods = numbered(columns);
  trials.assign(models.size(), std::vector<Trials>(methods.size()));
  for (const JobResult& run : summary.results) {
    Trials& cell = trials[rows[run.model]][columns[column(run)]];
    if (run.solved()) {
      cell.solved.push_back(run);
      cell.traces.push_back(trace_of(run, folder));
    } else {
      cell.failures.push_back(run.status);
    }
    seeds = std::max(seeds, cell.solved.size() + cell.failures.size());
  }
}

}  // namespace pinch
