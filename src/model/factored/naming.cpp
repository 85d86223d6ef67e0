// The part of `FactoredModel` that names its states and observations.
#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/factored/tables.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

struct NamedField {
  const FactoredVariable* variable;
  BitField field;
};

std::vector<NamedField> state_fields(const FactoredTables& tables, Index count) {
  std::vector<NamedField> fields;
  fields.reserve(count);
  for (Index each = 0; each < count; ++each) {
    fields.push_back({&tables.state_variables[each], tables.fields[each]});
  }
  return fields;
}

std::vector<NamedField> observation_fields(const FactoredTables& tables) {
  std::vector<NamedField> fields = state_fields(tables, tables.visible_variables);
  for (Index each = 0; each < tables.sensors.size(); ++each) {
    fields.push_back({&tables.sensors[each], tables.fields[2 * tables.variables() + each]});
    fields.back().field.word -= 2 * tables.state_words;
  }
  return fields;
}

std::string joined_name(const std::vector<NamedField>& fields, WordsView words, char separator) {
  std::string name;
  for (const auto& [variable, field] : fields) {
    if (!name.empty()) name += separator;
    name += variable->values[field.get(words.data())];
  }
  return fields.empty() ? "0" : name;
}

bool set_by_name(const std::vector<NamedField>& fields, std::string_view name, char separator,
                 Words words) {
  for (const NamedField& each : fields) {
    const std::size_t end = &each == &fields.back() ? name.size() : name.find(separator);
    if (end == std::string_view::npos) return false;
    const std::optional<Index> value = each.variable->values.find(name.substr(0, end));
    if (!value) return false;
    each.field.set(words.data(), *value);
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return name.empty();
}

bool set_by_index(const std::vector<NamedField>& fields, std::uint64_t index, Words words) {
  for (std::size_t at = fields.size(); at-- > 0;) {
    const BitField& field = fields[at].field;
    field.set(words.data(), static_cast<Index>(index % field.size));
    index /= field.size;
  }
  return index == 0;
}

/// Whether the visible variables have just one first value each, whatever the others are.
bool start_is_certain(const FactoredTables& tables) {
  return std::ranges::all_of(tables.start, [&](const Rule& rule) {
    return std::ranges::min(tables.outputs[rule.table].slots) >= tables.visible_variables ||
           (rule.root >= Diagrams::kLeaf && tables.diagrams.row(rule.root, nullptr).size() == 1);
  });
}

}  // namespace

const std::vector<FactoredVariable>& FactoredModel::state_variables() const {
  return tables_->state_variables;
}

const std::vector<FactoredVariable>& FactoredModel::sensors() const { return tables_->sensors; }

FlatSize FactoredModel::flat_size() const { return tables_->flat_size; }

std::string FactoredModel::state_name(WordsView state) const {
  return joined_name(state_fields(*tables_, tables_->variables()), state, tables_->state_separator);
}

std::string FactoredModel::observation_name(WordsView observation) const {
  return joined_name(observation_fields(*tables_), observation, tables_->observation_separator);
}

std::vector<Word> FactoredModel::find_observation(std::string_view word) const {
  const std::vector<NamedField> fields = observation_fields(*tables_);
  std::vector<Word> words(tables_->observation_words);
  if (set_by_name(fields, word, tables_->observation_separator, words)) return words;
  std::uint64_t index = 0;
  const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), index);
  if (fault == std::errc() && end == word.data() + word.size() &&
      set_by_index(fields, index, words)) {
    return words;
  }
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), [](auto& each) { return each.variable->name; });
  std::ranges::fill(words, 0);
  throw InputError(
      fmt::format("the model has no such observation; one names a value of {}, such as {}",
                  fmt::join(names, " and "), observation_name(words)));
}

std::vector<Word> FactoredModel::find_first_observation(
    std::optional<std::uint64_t> visible) const {
  std::vector<Word> words(tables_->observation_words);
  if (visible) {
    if (set_by_index(state_fields(*tables_, tables_->visible_variables), *visible, words)) {
      return words;
    }
    throw InputError("`visible` is past the last value of the visible variables");
  }
  if (!start_is_certain(*tables_)) {
    throw InputError(
        "the agent sees part of the first state, so give that part's number as `visible`");
  }
  std::vector<Word> state(tables_->state_words);
  Random random(0);
  draw_start(state, random);
  first_observation(state, words);
  return words;
}

}  // namespace pinch
