#include "io/results/factored_episode_file.hpp"

#include <utility>

#include "io/text/escape.hpp"

namespace pinch {

FactoredEpisodeFile::FactoredEpisodeFile(const std::filesystem::path& path,
                                         const FactoredModel& model,
                                         std::vector<std::string> players)
    : file_(path), model_(&model), players_(std::move(players)), sink_(file_.drain()) {
  sink_.print("agent,episode,step,state,action,reward,next_state,observation\n");
}

void FactoredEpisodeFile::add(const GenerativeStep& step) {
  sink_.print("{},{},{},{},{},{},{},{}\n", csv_cell(players_[step.player]), step.episode, step.time,
              csv_cell(model_->state_name(step.state)),
              csv_cell(model_->traits().actions[step.action]), step.reward,
              csv_cell(model_->state_name(step.next_state)),
              csv_cell(model_->observation_name(step.observation)));
}

void FactoredEpisodeFile::commit() {
  sink_.flush();
  file_.commit();
}

}  // namespace pinch
