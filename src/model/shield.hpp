// Which actions an agent may take after each history, where some are forbidden.
//
// That depends only on the states that its belief allows, so it can be worked out on the finite
// graph of those supports. A *situation* is a set of supports from which the same can be done, now
// and later. Where every state of a block forbids the same, and so on in all blocks that follow,
// the whole block is one situation and no support need be listed.
//
// An action is *safe* if it is allowed, and the agent can go on for ever after it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pinch/blocks.hpp"

namespace pinch {

/// A history after which every action is forbidden.
struct DeadEnd {
  struct Step {
    Index action;
    Index observation;
  };

  std::vector<Step> history;
  std::vector<Index> states;  ///< Those that the agent may then be in.
  bool avoidable = false;     ///< Whether some policy meets no dead end at all.
};

class Shield {
 public:
  struct Outcome {
    Index observation;
    Index situation;
  };
  struct Situation {
    std::vector<Index> states;  ///< Ascending, and all in one block.
    /// By action, ascending by observation. An action that is not safe has none.
    std::vector<std::vector<Outcome>> outcomes;
  };

  /// For a model that does not change. Throws an `InputError` if it has too many supports.
  explicit Shield(const Model& model);

  /// One of the nearest to the start. If it is not avoidable, nothing else here may be used.
  const std::optional<DeadEnd>& dead_end() const { return dead_end_; }

  /// The model's `closed_blocks`.
  const Blocks& blocks() const { return blocks_; }
  /// Whether the situations are just the blocks, so that each state lies in exactly one.
  bool by_blocks() const { return by_blocks_; }

  Index size() const { return static_cast<Index>(situations_.size()); }
  std::span<const Index> states(Index situation) const { return situations_[situation].states; }

  /// The situation at each of the model's roots.
  const std::vector<Index>& starts() const { return starts_; }

  /// The action itself if it is safe, and otherwise the first that is.
  Index safe_action(Index situation, Index action) const;

  std::span<const Outcome> outcomes(Index situation, Index action) const {
    return situations_[situation].outcomes[action];
  }
  /// `kNone` if the action is not safe, or the observation cannot follow.
  Index next(Index situation, Index action, Index observation) const;

 private:
  Blocks blocks_;
  std::vector<Situation> situations_;
  std::vector<Index> starts_;
  std::optional<DeadEnd> dead_end_;
  bool by_blocks_ = true;
};

}  // namespace pinch
