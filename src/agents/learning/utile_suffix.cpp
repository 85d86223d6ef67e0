#include "agents/learning/utile_suffix.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/learning/experience.hpp"
#include "agents/learning/suffix_tree.hpp"
#include "agents/learning/symbol_groups.hpp"
#include "agents/learning/table_agent.hpp"
#include "base/parallel.hpp"
#include "pinch/statistics.hpp"

namespace pinch {
namespace {

constexpr std::size_t kKeptInstances = 500'000;

/// For n D^2, where D is the test's distance. By chance it is passed with probability 2 exp(-20) at
/// most, which allows for the many suffixes that are tried.
constexpr double kSignificant = 10;

/// With enough instances any trifle is significant, so the mean return must also differ by this
/// share of the deviation of all returns.
constexpr double kLeastEffect = 0.05;

/// A moment, and how it turned out.
struct Instance {
  Index moment;
  Index action;
  double target;
  /// The shares of the row's instances of this action whose target is lower, and no higher.
  float below = 0;
  float up_to = 0;
};

/// Calls `visit` with each run of instances that have the same `field`.
template <typename Field, typename Visit>
void for_each_run(std::span<Instance> instances, Field field, const Visit& visit) {
  while (!instances.empty()) {
    std::size_t size = 1;
    while (size < instances.size() && instances[size].*field == instances[0].*field) ++size;
    visit(instances.first(size));
    instances = instances.subspan(size);
  }
}

double mean_target(std::span<const Instance> instances) {
  double total = 0;
  for (const Instance& instance : instances) total += instance.target;
  return total / static_cast<double>(instances.size());
}

/// Finds the suffixes below one row that are worth a row of their own.
class Fringe {
 public:
  Fringe(const Experience& experience, const ActionTable::Row& row, Index longest,
         double least_effect)
      : experience_(experience),
        longest_(longest),
        least_effect_(least_effect),
        policy_(static_cast<Index>(std::ranges::max_element(row.values) - row.values.begin())),
        samples_(row.values.size()),
        suffix_(row.key.rbegin(), row.key.rend()) {}

  std::vector<TableKey> search(std::span<Instance> instances) {
    std::ranges::sort(instances, {},
                      [](const Instance& each) { return std::pair(each.action, each.target); });
    examine(instances);
    return std::move(found_);
  }

 private:
  struct Sample {
    double size = 0;
    double mean = 0;
  };

  /// Tests longer suffixes against these instances, which are sorted.
  void examine(std::span<Instance> instances) {
    std::vector<Sample> outer = std::exchange(samples_, std::vector<Sample>(samples_.size()));
    for_each_run(instances, &Instance::action, [&](std::span<Instance> all) { rank(all); });
    descend(instances);
    samples_ = std::move(outer);
  }

  void rank(std::span<Instance> all) {
    const auto size = static_cast<double>(all.size());
    samples_[all[0].action] = {size, mean_target(all)};
    for_each_run(all, &Instance::target, [&](std::span<Instance> equals) {
      const auto lower = static_cast<double>(equals.data() - all.data());
      for (Instance& instance : equals) {
        instance.below = static_cast<float>(lower / size);
        instance.up_to = static_cast<float>((lower + static_cast<double>(equals.size())) / size);
      }
    });
  }

  void descend(std::span<Instance> instances) {
    if (suffix_.size() >= longest_) return;
    const auto older = [&](const Instance& each) {
      return experience_.past(each.moment, suffix_.size());
    };
    for (const auto& [symbol, part] : groups_.split(instances, older)) {
      if (static_cast<double>(part.size()) < kSignificant) continue;
      suffix_.push_back(symbol);
      if (part.size() < instances.size() && is_utile(part)) {
        found_.emplace_back(suffix_.rbegin(), suffix_.rend());
        examine(part);
      } else {
        descend(part);
      }
      suffix_.pop_back();
    }
  }

  /// Only two actions matter: the row's, and the one that would be best here.
  bool is_utile(std::span<Instance> part) const {
    bool utile = false;
    std::span<Instance> best;
    double highest = -kInfinity;
    for_each_run(part, &Instance::action, [&](std::span<Instance> some) {
      if (static_cast<double>(some.size()) < kSignificant) return;
      const double mean = mean_target(some);
      if (some[0].action == policy_) utile = differs(some, mean);
      if (mean <= highest) return;
      highest = mean;
      best = some;
    });
    return utile || (!best.empty() && best[0].action != policy_ && differs(best, highest));
  }

  /// Compares sorted instances of one action with the rest of the row's.
  bool differs(std::span<const Instance> some, double mean) const {
    const Sample& all = samples_[some[0].action];
    const auto size = static_cast<double>(some.size());
    if (size == all.size) return false;
    // What differs so much from the whole differs this many times more from the rest.
    const double contrast = all.size / (all.size - size);
    if (std::abs(mean - all.mean) * contrast <= least_effect_) return false;
    double distance = 0;
    double share = 0;
    for (const Instance& instance : some) {
      distance = std::max(distance, instance.below - share);
      share += 1 / size;
      distance = std::max(distance, share - instance.up_to);
    }
    return size * contrast * distance * distance > kSignificant;
  }

  const Experience& experience_;
  Index longest_;
  double least_effect_;
  Index policy_;
  std::vector<Sample> samples_;  ///< The whole row's, by action.
  std::vector<Index> suffix_;    ///< Newest first.
  SymbolGroups<Instance> groups_;
  std::vector<TableKey> found_;
};

class UtileSuffixLearner final : public Learner {
 public:
  UtileSuffixLearner(const Task& task, Index depth)
      : task_(task), longest_(2 * depth + 1), experience_(task) {
    add_row({}, std::vector<double>(task.actions));
  }

  void begin(Index visible) override { experience_.begin(visible); }

  Index act() override {
    const ActionTable::Row& row = rows_[tree_.longest(experience_.history())];
    return action_ = exploring_choice(row.values, task_.options.exploration, task_.random);
  }

  void observe(const Feedback& feedback) override {
    experience_.add(action_, feedback);
    schedule_.count_step();
  }

  void end() override {
    experience_.end();
    if (!schedule_.count_episode()) return;
    experience_.keep_last(kKeptInstances);
    if (!full()) grow(replay());
    replay();
  }

  PolicyForm finish() override {
    replay();
    ActionTable table{{Recall::kSuffix, 1}, std::move(rows_)};
    for (const ActionTable::Row& row : table.rows) {
      table.recall.size = std::max(table.recall.size, static_cast<Index>(row.key.size()));
    }
    std::ranges::sort(table.rows, {}, &ActionTable::Row::key);
    return table;
  }

  bool full() const override { return bytes_ >= task_.options.table_bytes; }

 private:
  void add_row(TableKey key, std::vector<double> values) {
    bytes_ += row_bytes(key.size(), values.size());
    tree_.add(key, static_cast<Index>(rows_.size()));
    rows_.push_back({std::move(key), std::move(values)});
  }

  ReplayValues replay() {
    labels_.resize(experience_.size());
    parallel_for(labels_.size(), 10'000, [&](std::size_t moment) {
      labels_[moment] = tree_.longest(experience_.history(moment));
    });
    return {task_, experience_, labels_, rows_};
  }

  void grow(const ReplayValues& values) {
    std::vector<Instance> instances;
    Statistics returns;
    for (Index moment = 0; moment < experience_.size(); ++moment) {
      if (!experience_.acted(moment)) continue;
      instances.push_back({moment, experience_.action(moment), values.target(moment)});
      // A penalty that only exploration meets must not hide every other difference.
      const std::vector<double>& row = rows_[labels_[moment]].values;
      if (row[instances.back().action] == std::ranges::max(row)) returns.add(values.target(moment));
    }
    if (returns.count() < 2) return;
    const auto by_row = SymbolGroups<Instance>().split(
        instances, [&](const Instance& each) { return labels_[each.moment]; });
    std::vector<std::vector<TableKey>> found(by_row.size());
    parallel_for(by_row.size(), 1, [&](std::size_t group) {
      const auto& [row, members] = by_row[group];
      found[group] = Fringe(experience_, rows_[row], longest_, kLeastEffect * returns.deviation())
                         .search(members);
    });
    for (std::size_t group = 0; group < found.size(); ++group) {
      for (TableKey& key : found[group])
        add_row(std::move(key), rows_[by_row[group].symbol].values);
    }
  }

  const Task& task_;
  Index longest_;
  Experience experience_;
  ReplaySchedule schedule_;
  SuffixTree tree_;
  std::vector<ActionTable::Row> rows_;
  std::vector<Index> labels_;  ///< Each moment's row.
  std::size_t bytes_ = 0;
  Index action_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_utile_suffix_learner(const Task& task, Index depth) {
  return std::make_unique<UtileSuffixLearner>(task, depth);
}

}  // namespace pinch
