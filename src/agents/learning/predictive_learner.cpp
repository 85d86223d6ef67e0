#include "agents/learning/predictive_learner.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "agents/learning/spectral.hpp"
#include "agents/learning/table_agent.hpp"

namespace pinch {
namespace {

/// It acts at random for half of the episodes, or until it has this many moments.
constexpr std::size_t kKeptMoments = 2'000'000;

constexpr std::size_t kSampledStates = 20'000;
constexpr std::size_t kMostLandmarks = 300;
constexpr std::size_t kMomentsForEachValue = 200;
/// Landmarks are enough once they leave this share of the mean squared distance from the first.
constexpr double kUnexplained = 1e-4;

using State = PredictiveModel::State;

/// Draws each with a chance in proportion to its squared distance from those before it (k-means++).
std::vector<State> choose_landmarks(const std::vector<State>& states, State first, std::size_t most,
                                    Random& random) {
  std::vector<State> landmarks{std::move(first)};
  SparseVector distances;
  for (Index index = 0; index < states.size(); ++index) distances.push_back({index, kInfinity});
  for (double enough = 0; landmarks.size() < most;) {
    for (auto& [index, nearest] : distances) {
      nearest = std::min(nearest, squared_distance(states[index], landmarks.back(), nearest));
    }
    const double total = sum(distances);
    if (landmarks.size() == 1) enough = kUnexplained * total;
    if (total <= enough) break;
    landmarks.push_back(states[Random::pick(distances, total * random.uniform())]);
  }
  return landmarks;
}

class PredictiveLearner final : public Learner {
 public:
  PredictiveLearner(const Task& task, Index largest_rank)
      : task_(task), largest_rank_(largest_rank), experience_(task), filter_(table_.predictive) {}

  void begin(Index visible) override {
    experience_.begin(visible);
    if (exploring()) return;
    filter_.begin(visible);
    labels_.push_back(filter_.nearest_landmark().index);
  }

  Index act() override {
    return action_ = exploring() ? task_.random.below(task_.actions)
                                 : exploring_choice(table_.rows[labels_.back()].values,
                                                    task_.options.exploration, task_.random);
  }

  void observe(const Feedback& feedback) override {
    experience_.add(action_, feedback);
    if (exploring()) return;
    schedule_.count_step();
    filter_.update(action_, feedback.observation);
    labels_.push_back(filter_.nearest_landmark().index);
  }

  void end() override {
    experience_.end();
    ++episodes_;
    if (exploring()) {
      if (2 * episodes_ >= task_.options.episodes || experience_.size() >= kKeptMoments)
        represent();
    } else if (schedule_.count_episode()) {
      const auto dropped = static_cast<std::ptrdiff_t>(experience_.keep_last(kKeptMoments));
      labels_.erase(labels_.begin(), labels_.begin() + dropped);
      replay();
    }
  }

  PolicyForm finish() override {
    exploring() ? represent() : replay();
    return std::move(table_);
  }

 private:
  bool exploring() const { return table_.rows.empty(); }

  void replay() { const ReplayValues values(task_, experience_, labels_, table_.rows); }

  /// Calls `visit` with the filter at each moment in turn.
  template <typename Visit>
  void refilter(const Visit& visit) {
    for (Index moment = 0; moment < experience_.size(); ++moment) {
      if (experience_.first(moment)) {
        filter_.begin(experience_.observation(moment) - task_.observations);
      } else {
        filter_.update(experience_.action(moment - 1), experience_.observation(moment));
      }
      visit(moment);
    }
  }

  void represent() {
    PredictiveModel& model = table_.predictive;
    model = learn_predictive_model(task_, experience_, largest_rank_);
    table_.recall = {Recall::kPredictive, static_cast<Index>(model.mean.size())};
    std::vector<State> states;
    refilter([&](Index moment) {
      if (experience_.acted(moment) && task_.random.below(experience_.size()) < kSampledStates) {
        states.push_back(filter_.state());
      }
    });
    const std::size_t most =
        std::min(kMostLandmarks, experience_.size() / (kMomentsForEachValue * task_.actions));
    model.landmarks = choose_landmarks(states, model.mean, most, task_.random);
    for (Index landmark = 0; landmark < model.landmarks.size(); ++landmark) {
      table_.rows.push_back({{landmark}, std::vector<double>(task_.actions)});
    }
    refilter([&](Index) { labels_.push_back(filter_.nearest_landmark().index); });
    replay();
  }

  const Task& task_;
  Index largest_rank_;
  Experience experience_;
  ActionTable table_;
  PredictiveFilter filter_;
  std::vector<Index> labels_;     ///< Each moment's landmark.
  ReplaySchedule schedule_{500};  ///< A few episodes add nothing to the random ones.
  std::int64_t episodes_ = 0;
  Index action_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_predictive_learner(const Task& task, Index largest_rank) {
  return std::make_unique<PredictiveLearner>(task, largest_rank);
}

}  // namespace pinch
