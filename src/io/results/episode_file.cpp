#include "io/results/episode_file.hpp"

#include <algorithm>
#include <utility>

#include "io/text/escape.hpp"

namespace pinch {

EpisodeFile::EpisodeFile(const std::filesystem::path& path, const Model& model,
                         std::vector<std::string> players)
    : file_(path), model_(&model), players_(std::move(players)), sink_(file_.drain()) {
  sink_.print(
      "agent,episode,step,state,likeliest_state,its_probability,action,reward,next_state,"
      "observation\n");
}

void EpisodeFile::add(const EpisodeStep& step) {
  const ModelData& data = model_->data();
  const Entry likeliest = std::ranges::max(step.belief, {}, &Entry::value);
  sink_.print("{},{},{},{},{},{:.6g},{},{},{},{}\n", csv_cell(players_[step.player]), step.episode,
              step.time, csv_cell(data.states[step.state]), csv_cell(data.states[likeliest.index]),
              likeliest.value, csv_cell(data.actions[step.action]), step.reward,
              csv_cell(data.states[step.next_state]),
              csv_cell(data.observations[step.observation]));
}

void EpisodeFile::commit() {
  sink_.flush();
  file_.commit();
}

}  // namespace pinch
