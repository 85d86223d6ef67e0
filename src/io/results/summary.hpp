// What came of a solve, or of a batch of them, as it is saved, shown and compared.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agents/opening.hpp"
#include "io/text/source.hpp"

namespace pinch {

/// What a job was given, so that a later run can tell what has changed.
struct JobInputs {
  std::string file_hash;   ///< Of the model's bytes; empty if they could not be read.
  std::string model_hash;  ///< Of its names and numbers; empty if it was refused.
  std::string options;     ///< Those that bear on the result, as on a command line.
};

/// One way to solve a model.
struct Variant {
  std::string method;                ///< As it was asked for.
  std::string settings;              ///< Those that the batch varies, such as "gap=0.1 points=100".
  std::optional<std::int64_t> seed;  ///< If the batch has several.

  /// Tells it from the others, in the names of files too: such as "pbvi+points=100+seed=2".
  std::string label() const;
};

struct JobResult {
  std::string model;  ///< Its name within a batch.
  Variant variant;
  /// A stop reason; or with a cause, `error` for bad input and `crashed` for any other failure; or
  /// `unfinished`.
  std::string status;
  std::optional<double> lower;  ///< In the model's own units.
  std::optional<double> upper;
  std::optional<double> target_gap;    ///< If one was asked for.
  std::optional<double> least_reward;  ///< In size, zero aside: a scale for values near zero.
  Opening opening;
  std::optional<JobInputs> inputs;  ///< Unknown for version 1, and for a single solve.

  // The rest varies from run to run, so golden results leave it out.
  std::string cause;
  std::optional<double> vectors;
  std::optional<double> seconds;
  std::string path;  ///< Of the model. Like the files, it is relative to the summary's folder.
  std::vector<std::string> files;
  std::vector<std::string> warnings;
  std::string fingerprint;  ///< Of all that the files depend on, the program included.

  /// Whether the job came to an end of its own, with bounds or by refusing its input.
  bool completed() const {
    return status != "crashed" && status != "unfinished" && status != "interrupted";
  }
  bool solved() const { return completed() && status != "error"; }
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

/// Whether the text is a batch's summary or what `pinch solve --json` prints.
bool is_summary(const Source& source);
/// Takes either. Throws an `InputError`.
BatchSummary read_summary(const Source& source);

}  // namespace pinch
