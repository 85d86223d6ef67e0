#include "io/models/log_names.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "io/models/pomdp/preamble.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

/// The most different words in a column, where no model declares them.
constexpr std::size_t kMostWords = 10'000;

/// As a `.pomdp` file can declare it. A whole number loses its decimals, so that `1.0` is `1`.
std::string as_name(std::string_view word) {
  if (const Index whole = to_index(to_number(word)); whole != kNone) return std::to_string(whole);
  std::string name(word);
  for (std::size_t at = 0; (at = name.find("\u00A0", at)) != std::string::npos;)
    name.erase(at, 1)[at] = ' ';
  for (char& byte : name) {
    const std::string two{'a', byte};
    if (is_space(byte) || (byte > 0 && !pomdp::reads_as_names({two}))) byte = '_';
  }
  return name;
}

/// For numbers that a `.pomdp` file would take for a count.
std::string marked(std::string_view name) { return fmt::format("_{}", name); }

}  // namespace

Index Vocabulary::number(std::string_view word) {
  if (const Index found = index_.find(word); found != kNone) return found;
  index_.add(copies_.emplace_back(word));
  return static_cast<Index>(copies_.size() - 1);
}

LogNames::LogNames(const CsvReader& table, const char* noun, const Names* declared)
    : table_(&table), noun_(noun), column_(table.column(noun)), declared_(declared) {
  for (Index index = 0; declared != nullptr && declared->named() && index < declared->size();
       ++index) {
    declared_words_.number((*declared)[index]);
  }
}

Index LogNames::read() {
  const std::string_view word = (*table_)[column_];
  if (const Index known = seen_.find(word); known != kNone) return known;
  if (word.empty()) table_->fail(column_, fmt::format("this row has no {}", noun_));
  if (declared_ != nullptr) {
    numbers_.push_back(find_declared(word));
  } else if (!is_utf8(word)) {
    table_->fail(column_, "this is not UTF-8 text; save the file as UTF-8");
  } else if (seen_.words().size() == kMostWords) {
    table_->fail(column_, fmt::format("the log has more than {} different {}s; round measurements "
                                      "to a few levels",
                                      kMostWords, noun_));
  }
  return seen_.number(word);
}

Index LogNames::find_declared(std::string_view word) const {
  const std::string name = as_name(word);
  for (const std::string& spelling : {std::string(word), name, marked(name)}) {
    if (const Index found = declared_words_.find(spelling); found != kNone) return found;
  }
  // Where names are numbers, another number is a stray code and no index.
  const std::vector<std::string_view>& names = declared_words_.words();
  const bool indexed = std::ranges::none_of(
      names, [](std::string_view each) { return to_number(each).has_value(); });
  const Index index = digits_below(declared_->size(), name);
  if (indexed && index != kNone) return index;
  std::string hint = did_you_mean(word, names);
  if (indexed && (names.empty() || to_number(word))) {
    hint = fmt::format("; its {}s are numbered from 0 to {}", noun_, declared_->size() - 1);
  }
  table_->fail(column_, fmt::format("the model has no {} {}{}", noun_, quote(word), hint));
}

LogNames::Finished LogNames::finish(std::vector<std::string>& warnings) const {
  if (declared_ != nullptr) return {*declared_, numbers_};

  // Numbers come first, in their own order.
  std::map<std::pair<double, std::string>, std::vector<Index>> sorted;
  for (Index seen = 0; seen < seen_.words().size(); ++seen) {
    const std::string name = as_name(seen_.words()[seen]);
    sorted[{to_number(name).value_or(kInfinity), name}].push_back(seen);
  }
  Finished finished{.numbers = std::vector<Index>(seen_.words().size())};
  std::vector<std::string> names;
  std::map<std::string, std::string> by_lower_case;
  bool indices = true;
  for (const auto& [key, spellings] : sorted) {
    const auto& [number, name] = key;
    if (spellings.size() > 1 && number == kInfinity) {
      throw InputError(fmt::format("{} has the {}s {} and {}, which a model would both call {}",
                                   table_->name(), noun_, quote(seen_.words()[spellings[0]]),
                                   quote(seen_.words()[spellings[1]]), quote(name)));
    }
    if (const auto [other, fresh] = by_lower_case.emplace(boost::to_lower_copy(name), name);
        !fresh) {
      warnings.push_back(fmt::format("{} and {} are taken for different {}s", quote(other->second),
                                     quote(name), noun_));
    }
    indices = indices && number == static_cast<double>(names.size());
    for (const Index seen : spellings) finished.numbers[seen] = static_cast<Index>(names.size());
    names.push_back(name);
  }
  if (!pomdp::reads_as_names({names.begin(), names.end()})) names[0] = marked(names[0]);
  finished.names = indices ? Names(static_cast<Index>(names.size())) : Names(std::move(names));
  return finished;
}

}  // namespace pinch
