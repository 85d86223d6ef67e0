#include "pinch/names.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace pinch {

Names::Names(std::vector<std::string> names)
    : count_(static_cast<Index>(names.size())), names_(std::move(names)) {}

std::string Names::operator[](Index index) const {
  return named() ? names_[index] : std::to_string(index);
}

std::optional<Index> Names::find(std::string_view word) const {
  if (const auto name = std::find(names_.begin(), names_.end(), word); name != names_.end()) {
    return static_cast<Index>(name - names_.begin());
  }
  Index index = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, index);
  if (error != std::errc{} || stop != end || index >= count_) return std::nullopt;
  return index;
}

}  // namespace pinch
