#include "pinch/workflow/fingerprints.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pinch::app {
namespace {

class Hasher {
 public:
  Hasher() { XXH64_reset(&state_, 0); }

  template <typename Range>
  void add(const Range& items) {
    XXH64_update(&state_, items.data(), items.size() * sizeof(items[0]));
  }
  /// Entries have padding, so their own bytes will not do.
  void add_row(SparseView row) {
    numbers_.assign(1, static_cast<double>(row.size()));
    for (const auto& [index, value] : row) {
      numbers_.push_back(index);
      numbers_.push_back(value);
    }
    add(numbers_);
  }
  std::string digits() const { return fmt::format("{:016x}", XXH64_digest(&state_)); }

 private:
  XXH64_state_t state_{};
  std::vector<double> numbers_;
};

template <typename Value>
std::string option_value(const Value& value) {
  return fmt::format("{}", value);
}

template <typename Value>
std::string option_value(const std::optional<Value>& value) {
  return value ? option_value(*value) : "";
}

std::set<std::string> every_option(SolveOptions options) {
  std::set<std::string> words;
  for (const Argument& argument : solve_arguments(options)) {
    words.insert(
        argument.names + ' ' +
        std::visit([](const auto* value) { return option_value(*value); }, argument.field));
    if (argument.share != nullptr && *argument.share) {
      words.insert(fmt::format("{} {:g}%", argument.names, 100 * argument.share->value_or(0)));
    }
  }
  return words;
}

}  // namespace

std::string text_hash(std::string_view text) {
  Hasher hasher;
  hasher.add(text);
  return hasher.digits();
}

std::string file_hash(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return "";
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> chunk;
  Hasher hasher;
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    hasher.add(std::string_view(chunk.data(), file.gcount()));
  }
  return hasher.digits();
}

std::string model_hash(const Model& model) {
  const ModelData& data = model.data();
  Hasher hasher;
  hasher.add(fmt::format("{} {} {} {} {} {}", model.states(), model.actions(), model.observations(),
                         data.visible_values, data.discount, model.in_own_units(1)));
  for (const Names* names : {&data.states, &data.actions, &data.observations}) {
    for (Index index = 0; names->named() && index < names->size(); ++index) {
      hasher.add('\n' + (*names)[index]);
    }
  }
  hasher.add_row(data.start);
  hasher.add(data.rewards);
  for (const SparseMatrix* table : {&data.transitions, &data.emissions}) {
    for (std::size_t row = 0; row < table->rows(); ++row) hasher.add_row(table->row(row));
  }
  return hasher.digits();
}

std::string options_text(SolveOptions options) {
  const SolveOptions defaults;
  options.threads = defaults.threads;
  options.memory_limit = defaults.memory_limit;
  options.formats = defaults.formats;
  options.checkpoint = defaults.checkpoint;
  for (std::string* file : {&options.terminal_values, &options.beliefs}) {
    if (!file->empty()) *file = '#' + file_hash(*file);
  }
  if (const std::string hash = file_hash(options.property); !hash.empty())
    options.property = '#' + hash;
  std::vector<std::string> given;
  std::ranges::set_difference(every_option(options), every_option(defaults),
                              std::back_inserter(given));
  return fmt::format("{}", fmt::join(given, " "));
}

}  // namespace pinch::app
