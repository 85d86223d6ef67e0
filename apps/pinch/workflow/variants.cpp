#include "pinch/workflow/variants.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "io/text/words.hpp"
#include "pinch/errors.hpp"
#include "pinch/solve.hpp"

namespace pinch::app {
namespace {

constexpr std::size_t kMostVariants = 10'000;

using Choices = std::map<std::string, std::set<std::string>>;

void require_few(std::size_t variants) {
  if (variants <= kMostVariants) return;
  throw InputError(
      fmt::format("--vary and --seeds ask for over {} runs of each model", kMostVariants));
}

/// A file or a list cannot stand in a job's name, and seeds have their own option.
std::vector<Argument> variable_arguments(SolveOptions& options) {
  std::vector<Argument> arguments = solve_arguments(options);
  std::erase_if(arguments, [](const Argument& argument) {
    return argument.value_name == "FILE" || argument.comma_separated ||
           argument.names == "--property" || argument.names == "--seed";
  });
  return arguments;
}

void apply_setting(std::string_view setting, SolveOptions& options) {
  const std::size_t sign = setting.find('=');
  const std::string flag = fmt::format("--{}", setting.substr(0, sign));
  const std::vector<Argument> arguments = variable_arguments(options);
  const auto argument = std::ranges::find(arguments, flag, &Argument::names);
  if (argument == arguments.end()) {
    throw InputError(fmt::format(
        "--vary cannot vary {}; it takes {}", quote(flag.substr(2)),
        joined(arguments, ", ", [](const Argument& each) { return each.names.substr(2); })));
  }
  if (argument->share != nullptr) options.gap = options.relative_gap = std::nullopt;
  assign(*argument, std::string(setting.substr(sign + 1)));
}

Choices parse_varied(const std::vector<std::string>& varied, SolveOptions scratch) {
  Choices choices;
  for (const std::string& text : varied) {
    const std::size_t sign = std::min(text.find('='), text.size());
    const std::vector<std::string_view> names = split(std::string_view(text).substr(0, sign), " ");
    const std::vector<std::string_view> values = split(std::string_view(text).substr(sign), "=, ");
    if (names.size() != 1 || values.empty()) {
      throw InputError(fmt::format("--vary takes such as points=100,1000, not {}", quote(text)));
    }
    const std::string name(names[0].substr(names[0].starts_with("--") ? 2 : 0));
    for (const std::string_view value : values) {
      apply_setting(fmt::format("{}={}", name, value), scratch);
      choices[name].emplace(value);
    }
  }
  return choices;
}

std::set<std::optional<std::int64_t>> parse_seeds(const std::vector<std::string>& texts) {
  std::set<std::optional<std::int64_t>> seeds;
  for (const std::string_view text : texts) {
    const std::size_t dash = text.find('-');
    const Index first = digits_below(kNone, trimmed(text.substr(0, dash)));
    const Index last = digits_below(kNone, trimmed(text.substr(dash + 1)));
    if (last == kNone || first > last) {
      throw InputError(fmt::format("--seeds takes such as 1,2,3 or 1-5, not {}", quote(text)));
    }
    require_few(seeds.size() + (last - first));
    for (Index seed = first; seed <= last; ++seed) seeds.emplace(seed);
  }
  if (seeds.empty()) seeds.emplace();
  return seeds;
}

/// Every combination of the options that the method has, each as "NAME=VALUE NAME=VALUE".
std::vector<std::string> combinations(const Method& method, const Choices& choices,
                                      const SolveOptions& options) {
  std::vector<std::string> settings{""};
  for (const auto& [name, values] : choices) {
    const bool of_single_methods = options.method_options.contains(name);
    if (of_single_methods && std::ranges::count(method.options, name, &MethodOption::name) == 0)
      continue;
    require_few(settings.size() * values.size());
    for (const std::string& before : std::exchange(settings, {})) {
      for (const std::string& value : values) {
        settings.push_back(
            fmt::format("{}{}{}={}", before, before.empty() ? "" : " ", name, value));
      }
    }
  }
  return settings;
}

}  // namespace

std::vector<Variant> list_variants(const std::vector<std::string>& methods,
                                   const std::vector<std::string>& varied,
                                   const std::vector<std::string>& seeds,
                                   const SolveOptions& options) {
  if (!seeds.empty() && options.seed != SolveOptions().seed) {
    throw InputError("give --seed or --seeds, not both");
  }
  const Choices choices = parse_varied(varied, options);
  check_method_options(methods, options);
  for (const auto& [name, values] : choices) {
    for (const std::string& value : values) {
      SolveOptions changed = options;
      apply_setting(fmt::format("{}={}", name, value), changed);
      check_method_options(methods, changed);
    }
  }
  const std::set<std::optional<std::int64_t>> all_seeds = parse_seeds(seeds);
  std::vector<Variant> variants;
  for (const std::string& method : std::set(methods.begin(), methods.end())) {
    for (const std::string& settings : combinations(find_method(method), choices, options)) {
      require_few(variants.size() + all_seeds.size());
      for (const std::optional<std::int64_t> seed : all_seeds)
        variants.push_back({method, settings, seed});
    }
  }
  return variants;
}

SolveOptions options_for(const Variant& variant, SolveOptions options) {
  for (const std::string_view setting : split(variant.settings, " "))
    apply_setting(setting, options);
  options.seed = variant.seed.value_or(options.seed);
  return options_for(variant.method, std::move(options));
}

}  // namespace pinch::app
