// What `pinch query` reads and prints, whichever form the model has.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/acting/named_players.hpp"
#include "pinch/acting/shared.hpp"

namespace pinch::app {

struct QueryOptions {
  CommonOptions common;
  PlayerOptions players;
  std::string belief;
  std::string history;
  std::string history_file;
  std::optional<std::int64_t> visible;
  bool serve = false;
};

/// A player's answer at one step, in the model's own units.
struct Advice {
  const Names& actions;
  Index action;
  std::vector<std::optional<double>> values;
  std::vector<std::pair<std::string, double>> belief;  ///< The names of what is possible.
  Index step;
  std::vector<bool> forbidden;  ///< By action; may be empty.
};

/// All but the belief.
std::string advice_text(const Advice& advice, Objective objective);
std::string advice_json(const Advice& advice);

/// Calls `take(action, observation)` for each step of the options' histories.
void replay(const QueryOptions& options, const Names& actions,
            const std::function<void(Index, std::string_view)>& take);

/// Sends the first line at once. Each line of input that is not blank then gets exactly one: its
/// answer, or the `InputError` that was thrown instead.
void serve(const std::string& first, const std::function<std::string(std::string_view)>& answer,
           bool json);

/// The whole command, for a model that was left factored.
void query_factored(const FactoredModel& model, const QueryOptions& options);

}  // namespace pinch::app
