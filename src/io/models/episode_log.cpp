#include "pinch/episode_log.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "io/models/log_names.hpp"
#include "io/text/limits.hpp"
#include "io/text/source.hpp"
#include "pinch/resources.hpp"

namespace pinch {
namespace {

constexpr std::array<std::string_view, 3> kRequiredColumns{"episode", "action", "observation"};
constexpr std::size_t kMostLines = 4'000'000'000;

/// Tells which episode each row belongs to. Those of several may be mixed, as in a log kept by
/// time.
class EpisodeColumn {
 public:
  explicit EpisodeColumn(const CsvReader& table)
      : table_(table), label_column_(table.column("episode")), step_column_(table.column("step")) {}

  Index read() {
    const std::string_view word = table_[label_column_];
    if (word.empty()) table_.fail(label_column_, "this row has no episode");
    if (label_ == kNone || word != labels_.words()[label_]) label_ = labels_.number(word);
    const Index step = digits_below(kNone, table_[step_column_]);
    if (label_ == latest_.size()) latest_.push_back({count_++, step, step});
    Latest& latest = latest_[label_];
    // A trace of several players has each number once for each, and so have logs that were joined.
    if (step == 0 && latest.first_step == 0 && latest.rows > 0) latest = {count_++, 0, 0};
    if (step < latest.step && latest.step != kNone) {
      table_.fail(step_column_,
                  fmt::format("step {} follows step {} of the same episode; sort the rows by step, "
                              "and give each episode its own label",
                              step, latest.step));
    }
    latest.step = step;
    ++latest.rows;
    return latest.episode;
  }

  Index count() const { return count_; }

 private:
  /// The last episode with some label.
  struct Latest {
    Index episode;
    Index first_step;
    Index step;
    Index rows = 0;
  };

  const CsvReader& table_;
  Index label_column_;
  Index step_column_;
  Vocabulary labels_;
  std::vector<Latest> latest_;
  Index label_ = kNone;
  Index count_ = 0;
};

class RewardColumn {
 public:
  explicit RewardColumn(const CsvReader& table) : table_(table), column_(table.column("reward")) {}

  /// A column that is blank throughout counts as absent.
  void read(std::vector<double>& rewards) {
    const std::string_view word = table_[column_];
    if (word.empty() && blank_line_ == 0) blank_line_ = table_.line();
    if (!word.empty()) rewards.push_back(number(word));
    if (blank_line_ == 0 || rewards.empty()) return;
    throw LocatedError(Place{table_.name(), blank_line_}.error(
        "this row has no reward, and others have one; write 0 if the step earned nothing"));
  }

 private:
  double number(std::string_view word) {
    std::optional<double> value = to_number(word);
    if (!value) value = to_number(respelt(word));
    if (!value) table_.fail(column_, why_not_a_number(word));
    if (std::abs(*value) > kMaxReward) {
      table_.fail(column_, fmt::format("the size of a reward may be at most {:g}", kMaxReward));
    }
    if (const std::size_t at = word.find_first_of(".,"); at != std::string_view::npos) {
      if (mark_ != 0 && mark_ != word[at]) {
        table_.fail(column_,
                    "the rewards have both points and commas; use one decimal mark, and "
                    "none between thousands");
      }
      mark_ = word[at];
    }
    return *value;
  }

  /// With a decimal point and a plain minus sign.
  std::string respelt(std::string_view word) const {
    const std::size_t comma = word.find(',');
    if (comma != std::string_view::npos && comma + 4 == word.size() && mark_ != ',' &&
        table_.separator() != ';' && to_number(word.substr(0, comma)).value_or(0) != 0) {
      table_.fail(column_, fmt::format("the comma in {} may mark decimals or thousands; write the "
                                       "rewards with a decimal point and no commas",
                                       quote(word)));
    }
    std::string text = boost::replace_first_copy(std::string(word), "\u2212", "-");
    std::ranges::replace(text, ',', '.');
    return text;
  }

  const CsvReader& table_;
  Index column_;
  std::size_t blank_line_ = 0;
  char mark_ = 0;
};

template <typename Item>
void move_to(const std::vector<Index>& places, std::vector<Item>& items) {
  std::vector<Item> moved(items.size());
  for (std::size_t step = 0; step < items.size(); ++step) moved[places[step]] = items[step];
  items = std::move(moved);
}

/// Puts each episode's steps together, in the order that they have.
void gather_episodes(EpisodeLog& log, std::vector<Index> episodes, Index count) {
  log.ends.resize(count);
  for (const Index episode : episodes) ++log.ends[episode];
  std::exclusive_scan(log.ends.begin(), log.ends.end(), log.ends.begin(), std::size_t{0});
  for (Index& place : episodes) place = static_cast<Index>(log.ends[place]++);
  if (std::ranges::is_sorted(episodes)) return;
  move_to(episodes, log.steps);
  move_to(episodes, log.rewards);
  move_to(episodes, log.lines);
}

void require_room(const CsvReader& table, std::size_t limit) {
  if (table.line() > kMostLines) table.fail(0, fmt::format("the limit is {} lines", kMostLines));
  if (resident_bytes() <= limit) return;
  throw InputError(fmt::format("{} needs more than the {} MB of memory allowed, by its line {}",
                               table.name(), limit >> 20, table.line()));
}

}  // namespace

EpisodeLog read_log(const std::string& path, const LogOptions& options) {
  CsvReader table(path, options.name.value_or(path == "-" ? "<stdin>" : path), kRequiredColumns);
  const ModelData* model = options.model != nullptr ? &options.model->data() : nullptr;
  LogNames actions(table, "action", model != nullptr ? &model->actions : nullptr);
  LogNames observations(table, "observation", model != nullptr ? &model->observations : nullptr);
  EpisodeColumn labels(table);
  RewardColumn rewards(table);
  const std::size_t limit = options.memory_bytes.value_or(usable_bytes());

  EpisodeLog log;
  log.file = table.name();
  std::vector<Index> episodes;
  while (table.next()) {
    constexpr std::size_t kRowsBetweenChecks = 1 << 16;
    if ((log.steps.size() + 1) % kRowsBetweenChecks == 0) require_room(table, limit);
    episodes.push_back(labels.read());
    log.steps.push_back({actions.read(), observations.read()});
    rewards.read(log.rewards);
    log.lines.push_back(static_cast<std::uint32_t>(table.line()));
  }
  if (log.steps.empty()) throw InputError(fmt::format("{} has no rows below its header", log.file));

  auto [action_names, action_numbers] = actions.finish(log.warnings);
  auto [observation_names, observation_numbers] = observations.finish(log.warnings);
  log.actions = std::move(action_names);
  log.observations = std::move(observation_names);
  for (EpisodeLog::Step& step : log.steps) {
    step = {action_numbers[step.action], observation_numbers[step.observation]};
  }
  gather_episodes(log, std::move(episodes), labels.count());
  return log;
}

}  // namespace pinch
