#include "pinch/acting/belief_text.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "io/models/values.hpp"
#include "io/text/words.hpp"
#include "pinch/acting/shared.hpp"

namespace pinch::app {
namespace {

constexpr std::string_view kBeliefSeparators = ", \t\r\n";

std::vector<double> parse_masses(const std::vector<std::string_view>& words, const Names& states,
                                 std::string_view name) {
  const auto probability = [&](std::string_view word) {
    const std::optional<double> number = to_number(word);
    const std::string fault = number ? probability_fault(*number) : why_not_a_number(word);
    if (!number || !fault.empty()) throw InputError(fmt::format("{}: {}", name, fault));
    return as_probability(*number);
  };
  const auto is_pair = [](std::string_view word) { return word.find('=') != word.npos; };
  std::vector<double> masses(states.size());
  if (std::ranges::any_of(words, is_pair)) {
    for (const std::string_view word : words) {
      if (!is_pair(word)) {
        throw InputError(fmt::format("{}: expected STATE=P, not {}", name, quote(word)));
      }
      const std::size_t sign = word.rfind('=');
      masses[find_name(states, word.substr(0, sign), "state")] +=
          probability(word.substr(sign + 1));
    }
  } else if (words.size() == 1 && (states.find(words[0]) || !to_number(words[0]))) {
    masses[find_name(states, words[0], "state")] = 1;
  } else if (words.size() == masses.size()) {
    std::ranges::transform(words, masses.begin(), probability);
  } else {
    throw InputError(fmt::format("{} has {}, but the model has {}", name,
                                 counted(words.size(), "number"), counted(masses.size(), "state")));
  }
  return masses;
}

}  // namespace

BeliefAtStep parse_belief(std::string_view text, const Model& model, std::string_view name) {
  std::vector<std::string_view> words = split(text, kBeliefSeparators);
  BeliefAtStep parsed;
  if (words.size() > 1 && words.back().starts_with('@')) {
    if (const Index step = digits_below(kNone, words.back().substr(1)); step != kNone) {
      parsed.step = step;
      words.pop_back();
    }
  }
  parsed.belief = to_sparse(parse_masses(words, model.data().states, name));
  if (!Renormalizer().fix(parsed.belief, 0)) {
    throw InputError(fmt::format("{} sums to {:.7g}, not 1", name, sum(parsed.belief)));
  }
  return parsed;
}

std::string belief_text(const Session& session, const Model& model) {
  const std::string masses = joined(session.belief(), ",", [&](const Entry& entry) {
    const std::string name = model.data().states[entry.index];
    const bool one_word = name.find_first_of(kBeliefSeparators) == std::string::npos;
    return fmt::format("{}={}", one_word ? name : std::to_string(entry.index), entry.value);
  });
  return fmt::format("{} @{}", masses, session.step());
}

}  // namespace pinch::app
