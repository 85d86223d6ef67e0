// What a model calls its states, actions and observations.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

/// The states, actions or observations of a model: a count, with or without names.
class Names {
 public:
  Names() = default;
  explicit Names(Index count) : count_(count) {}
  explicit Names(std::vector<std::string> names);

  Index size() const { return count_; }
  bool named() const { return !names_.empty(); }

  /// The declared name, or else the index in decimal.
  std::string operator[](Index index) const;

  /// Looks up a name or a 0-based index; a declared name wins. Takes linear time.
  std::optional<Index> find(std::string_view word) const;

  friend bool operator==(const Names&, const Names&) = default;

 private:
  Index count_ = 0;
  std::vector<std::string> names_;
};

}  // namespace pinch
