#include "pomdp_solve/settings.hpp"

#include <filesystem>
#include <utility>

#include "base/memory.hpp"
#include "common/program.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {
namespace {

using Words = std::vector<std::string>;

// These follow the order of our enumerations; further words mean something else.
const Words kMethods{"incprune", "witness", "enum", "onepass", "twopass", "linsup", "grid"};
const Words kVariants{"normal", "restricted_region", "generalized"};
const Words kCriteria{"exact", "weak", "bellman"};
const Words kGrids{"initial", "simplex", "pairwise", "search", "file"};

Flags::Flag text(std::string name) { return {std::move(name), Flags::Type::kString}; }
Flags::Flag number(std::string name, double most = Flags::Flag{}.most) {
  return {std::move(name), Flags::Type::kNumber, {}, 0, most};
}
Flags::Flag integer(std::string name, double least = 0, double most = Flags::Flag{}.most) {
  return {std::move(name), Flags::Type::kInteger, {}, least, most};
}
Flags::Flag choice(std::string name, Words words) {
  return {std::move(name), Flags::Type::kChoice, std::move(words)};
}
Flags::Flag boolean(std::string name) { return choice(std::move(name), {"false", "true"}); }
Flags::Flag purge(std::string name) {
  return choice(std::move(name), {"none", "domonly", "normal_prune", "epsilon_prune"});
}

template <typename Enum>
void read_choice(const Flags& flags, const std::string& name, const Words& words, Enum& field) {
  if (flags.has(name)) {
    field = static_cast<Enum>(std::ranges::find(words, flags.text(name)) - words.begin());
  }
}

/// There is one margin for every pruning: the coarsest that the options allow. Zero is the default.
double pruning_margin(const Flags& flags) {
  constexpr double kFinest = 1e-12;
  double margin = flags.has("epsilon") ? std::max(flags.number("epsilon"), kFinest) : 0;
  if (flags.text("vi_variation") == "adjustable_epsilon") {
    margin = std::max(margin, flags.number("end_epsilon"));
  }
  for (const char* stage : {"proj_purge", "q_purge", "enum_purge", "fg_purge"}) {
    if (flags.text(stage) == "epsilon_prune") {
      margin = std::max(margin, flags.number("prune_epsilon"));
    }
  }
  return margin;
}

}  // namespace

Flags pomdp_solve_flags() {
  constexpr double kMostCount = 1e9;
  return Flags({
      {"Problem options",
       {text("pomdp"), integer("horizon", 1, kMostCount), number("discount", 1),
        text("terminal_values"), text("f")}},
      {"Algorithm options",
       {choice("method", kMethods), choice("inc_prune", kVariants),
        choice("stop_criteria", kCriteria), number("stop_delta"), number("epsilon"),
        number("prune_epsilon"), purge("proj_purge"), purge("q_purge"), purge("enum_purge"),
        choice("vi_variation", {"normal", "zlz", "adjustable_epsilon"}), number("end_epsilon")}},
      {"Grid options",
       {choice("fg_type", kGrids), integer("fg_points", 1, kMostCount), number("fg_epsilon"),
        purge("fg_purge"), boolean("fg_save"), text("grid_filename")}},
      {"Output options",
       {text("o"), boolean("save_all"), boolean("save_penultimate"), text("stdout")}},
      {"Resource Limits options", {number("time_limit"), integer("memory_limit", 0, 1e18)}},
      {"Options that are accepted but not needed",
       {number("lp_epsilon"), boolean("dom_check"), boolean("witness_points"), integer("alg_rand"),
        integer("prune_rand"), text("rand_seed"), number("start_epsilon"), number("epsilon_adjust"),
        integer("history_length"), integer("history_delta"), number("max_soln_size"),
        boolean("fg_nonneg_rewards"), boolean("force_rounding"), boolean("stat_summary"),
        text("verbose"), integer("mcgs_traj_length"), integer("mcgs_num_traj"),
        integer("mcgs_traj_iter_count"), integer("mcgs_prune_freq")}},
  });
}

std::string output_prefix(const Flags& flags) {
  std::filesystem::path model = flags.text("pomdp");
  return flags.text("o",
                    model.has_extension() ? model.replace_extension().string() + "-0" : "solution");
}

std::vector<std::filesystem::path> input_files(const Flags& flags) {
  return {flags.text("pomdp"), flags.text("terminal_values"), flags.text("grid_filename"),
          flags.text("f")};
}

std::vector<std::filesystem::path> result_files(const Flags& flags) {
  const std::string prefix = output_prefix(flags);
  std::vector<std::filesystem::path> paths{prefix + ".alpha", prefix + ".pg"};
  if (flags.text("save_penultimate") == "true") paths.emplace_back(prefix + ".prev.alpha");
  if (flags.text("fg_save") == "true" && flags.text("method") == "grid") {
    paths.emplace_back(prefix + ".belief");
  }
  std::error_code missing;
  for (Index epoch = 1; flags.text("save_all") == "true"; ++epoch) {
    const std::string alpha = prefix + ".alpha" + std::to_string(epoch);
    if (!std::filesystem::exists(alpha, missing)) break;
    paths.insert(paths.end(), {alpha, prefix + ".pg" + std::to_string(epoch)});
  }
  return paths;
}

Settings::Settings(const Flags& flags)
    : model(flags.text("pomdp")),
      terminal_values(flags.text("terminal_values")),
      limits{.memory_bytes = usable_bytes(), .interrupted = interrupted},
      exact{.epsilon = pruning_margin(flags)},
      prefix(output_prefix(flags)),
      save_all(flags.text("save_all") == "true"),
      save_penultimate(flags.text("save_penultimate") == "true"),
      save_grid(flags.text("fg_save") == "true") {
  if (flags.has("discount")) discount = flags.number("discount");
  if (flags.has("horizon")) horizon = static_cast<Index>(flags.number("horizon"));
  if (flags.has("stop_delta")) stopping.delta = flags.number("stop_delta");
  if (flags.number("time_limit") > 0) limits.seconds = flags.number("time_limit");
  if (flags.number("memory_limit") > 0) {
    limits.memory_bytes = allowed_bytes(flags.number("memory_limit") / (1 << 20));
  }
  read_choice(flags, "inc_prune", kVariants, exact.variant);
  read_choice(flags, "stop_criteria", kCriteria, stopping.criterion);
  if (flags.text("method") != "grid") {
    read_choice(flags, "method", kMethods, exact.algorithm);
    return;
  }

  GridOptions& options = grid.emplace();
  options.points = static_cast<Index>(flags.number("fg_points", options.points));
  options.resolution = flags.number("fg_epsilon", options.resolution);
  if (flags.text("fg_type") != "file") {
    read_choice(flags, "fg_type", kGrids, options.kind);
  } else if (flags.has("grid_filename")) {
    grid_file = flags.text("grid_filename");
  } else {
    throw InputError("-fg_type file needs -grid_filename");
  }
}

}  // namespace pinch::app
