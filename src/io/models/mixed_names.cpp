#include "io/models/mixed_names.hpp"

#include <cctype>
#include <optional>
#include <utility>

namespace pinch {
namespace {

using Halves = std::pair<Names, Names>;

/// Splits all names as the first is split at a separator, if they fit that pattern.
std::optional<Halves> split_at(const Names& joined, Index outer, std::size_t separator) {
  const Index inner = joined.size() / outer;
  const std::string first = joined[0];
  const std::size_t tail = first.size() - separator;
  std::vector<std::string> fronts;
  std::vector<std::string> backs;
  for (Index index = 0; index < joined.size(); ++index) {
    const std::string name = joined[index];
    const bool new_front = index % inner == 0;
    if ((new_front && name.size() <= tail) || (index < inner && name.size() <= separator + 1)) {
      return {};
    }
    if (new_front) fronts.push_back(name.substr(0, name.size() - tail));
    if (index < inner) backs.push_back(name.substr(separator + 1));
    if (name != fronts.back() + first[separator] + backs[index % inner]) return {};
  }
  return Halves(std::move(fronts), std::move(backs));
}

Halves split(const Names& joined, Index outer) {
  const Index inner = joined.size() / outer;
  if (outer == 1) return {Names(1), joined};
  if (inner == 1) return {joined, Names(1)};
  const std::string first = joined[0];
  for (std::size_t at = 0; at < first.size(); ++at) {
    if (std::ispunct(static_cast<unsigned char>(first[at])) == 0) continue;
    if (std::optional<Halves> halves = split_at(joined, outer, at)) return std::move(*halves);
  }
  return {Names(outer), Names(inner)};
}

bool observations_lead_with_visible(const Model& model) {
  const Index visible = model.data().visible_values;
  if (model.observations() % visible != 0) return false;
  const Index signals = model.observations() / visible;
  for (Index action = 0; action < model.actions(); ++action) {
    for (Index state = 0; state < model.states(); ++state) {
      for (const Entry& seen : model.emissions(action, state)) {
        if (seen.index / signals != model.visible_part(state)) return false;
      }
    }
  }
  return true;
}

}  // namespace

MixedNames split_names(const Model& model) {
  const ModelData& data = model.data();
  auto [visible, hidden] = split(data.states, data.visible_values);
  return {std::move(visible), std::move(hidden),
          observations_lead_with_visible(model)
              ? split(data.observations, data.visible_values).second
              : data.observations};
}

}  // namespace pinch
