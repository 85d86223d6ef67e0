// What came of a solve, or of a batch of them, as it is saved, shown and compared.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/text/source.hpp"

namespace pinch {

struct JobResult {
  std::string model;   ///< Its name within a batch.
  std::string method;  ///< As it was asked for.
  /// A stop reason; or with a cause, `error` for bad input and `crashed` for any other failure; or
  /// `unfinished`.
  std::string status;
  std::string cause;
  std::optional<double> lower;  ///< In the model's own units.
  std::optional<double> upper;
  std::optional<double> vectors;
  std::optional<double> seconds;
  std::vector<std::string> files;
  std::vector<std::string> warnings;
  std::string fingerprint;  ///< Of all that the result depends on.

  bool solved() const { return status != "error" && status != "crashed" && status != "unfinished"; }
  std::optional<double> gap() const;
};

/// Part K of N, counting from 1.
struct Shard {
  std::int64_t part = 1;
  std::int64_t parts = 1;
};

struct BatchSummary {
  std::vector<JobResult> results;
  Shard shard;
  std::string fingerprint;  ///< Of the whole batch, if this is a part of one.
};

std::string summary_json(const BatchSummary& summary);
std::string summary_csv(const BatchSummary& summary);

/// A header, then a row for each result, rounded for reading.
std::vector<std::vector<std::string>> summary_table(const BatchSummary& summary);

/// Whether the text is a batch's summary or what `pinch solve --json` prints.
bool is_summary(const Source& source);
/// Takes either. Throws an `InputError`.
BatchSummary read_summary(const Source& source);

}  // namespace pinch
