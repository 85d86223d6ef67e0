// The steps of simulated episodes as CSV, by the model's names.
#pragma once

#include <string>
#include <vector>

#include "io/text/text_sink.hpp"
#include "pinch/simulation.hpp"

namespace pinch {

/// Appears, whole, on `commit`. Failures are `OutputError`s.
class EpisodeFile {
 public:
  EpisodeFile(const std::filesystem::path& path, const Model& model,
              std::vector<std::string> players);

  void add(const EpisodeStep& step);
  void commit();

 private:
  AtomicFile file_;
  const Model* model_;
  std::vector<std::string> players_;
  TextSink sink_;
};

}  // namespace pinch
