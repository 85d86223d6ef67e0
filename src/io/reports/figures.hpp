// The pictures of a report, from the files that the other commands write.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/reports/chart.hpp"
#include "io/results/trace_file.hpp"
#include "io/text/source.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// In both, a trace's place in the list gives its colour.
Chart bounds_chart(std::string title, const std::vector<Trace>& traces);
Chart gap_chart(const std::vector<Trace>& traces);

/// One player's part of what `pinch simulate --json` prints.
struct SimulatedReturns {
  std::string name;
  double mean;
  std::vector<double> interval;   ///< Two numbers, or none.
  std::vector<double> quantiles;  ///< The lowest and highest given, or none.
};

bool is_simulation(const Source& source);
std::vector<SimulatedReturns> read_returns(const Source& source);
Chart returns_chart(const std::vector<SimulatedReturns>& players);

struct NamedPolicy {
  std::string name;
  std::shared_ptr<const Policy> policy;
};

/// For a model with two states: the first policy's value coloured by action, and the others' over
/// it.
Chart value_chart(const Model& model, const std::vector<NamedPolicy>& policies);

}  // namespace pinch
