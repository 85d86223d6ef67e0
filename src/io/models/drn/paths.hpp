// Where the paths of a process can lead, whatever their probabilities and whatever is observed.
#pragma once

#include <span>
#include <vector>

#include "io/models/drn/property.hpp"

namespace pinch::drn {

using ChoiceSet = std::vector<bool>;

/// The states that a path can reach before it meets a target or leaves the safe states.
StateSet undecided_states(const Process& process, const Property& property);

/// The part of a process that lies within some states.
class Paths {
 public:
  Paths(const Process& process, const StateSet& within);

  /// Those of the states from which a path leads to a target.
  StateSet leading_to(const StateSet& target) const;

  /// Those of the allowed choices with which an agent that sees the state can stay for ever.
  ChoiceSet endless(ChoiceSet allowed) const;

 private:
  std::span<const Index> choices_into(Index state) const {
    return {choices_.data() + ends_[state], choices_.data() + ends_[state + 1]};
  }

  const Process& process_;
  const StateSet& within_;
  std::vector<Index> ends_;
  std::vector<Index> choices_;
};

}  // namespace pinch::drn
