#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "io/text/source.hpp"
#include "solvers/run.hpp"

namespace pinch {

/// The bounds over time as CSV, in the model's own units. Each row is flushed, so that the file can
/// be watched and outlives a killed run. Nothing is touched before the first row, and failures are
/// `OutputError`s.
class TraceFile {
 public:
  TraceFile(std::filesystem::path path, const Model& model);

  void add(const Progress& progress);

  /// Reports a failed write. `add` does not, as a lost trace must not cost the policy.
  void close();

 private:
  void open();

  std::filesystem::path path_;
  const Model* model_;
  std::ofstream file_;
};

/// Pairs of seconds and a value.
using Curve = std::vector<std::array<double, 2>>;

struct Trace {
  std::string name;
  /// Each where it is known.
  Curve lower;
  Curve upper;
  Curve gap;
};

/// Both go by the names in the header, so a trace may have been through a spreadsheet.
bool is_trace(const Source& source);
Trace read_trace(const Source& source, std::string name);

}  // namespace pinch
