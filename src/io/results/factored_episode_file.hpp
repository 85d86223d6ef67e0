// The steps of episodes in a factored model as CSV: an `EpisodeFile` without the likeliest state.
#pragma once

#include <string>
#include <vector>

#include "io/text/text_sink.hpp"
#include "pinch/factored_model.hpp"
#include "pinch/generative_planners.hpp"

namespace pinch {

/// Appears, whole, on `commit`. Failures are `OutputError`s.
class FactoredEpisodeFile {
 public:
  FactoredEpisodeFile(const std::filesystem::path& path, const FactoredModel& model,
                      std::vector<std::string> players);

  void add(const GenerativeStep& step);
  void commit();

 private:
  AtomicFile file_;
  const FactoredModel* model_;
  std::vector<std::string> players_;
  TextSink sink_;
};

}  // namespace pinch
