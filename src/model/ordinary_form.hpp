// A model with forbidden actions or changes, as an ordinary one with the same values.
//
// Methods, planners and learners work on the ordinary form, and need know of neither feature. It is
// the model unrolled if the step matters, and then shielded if the situation does.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/shield.hpp"
#include "pinch/belief.hpp"

namespace pinch {

/// Where an episode ends, if it does.
struct Ending {
  std::optional<Index> horizon;
  std::span<const double> terminal_values;
  /// Makes the ordinary form count the steps even where a method could do so itself.
  bool built_in = false;
};

/// The model must outlive it.
class OrdinaryForm {
 public:
  /// Throws an `InputError` if a horizon is needed and missing, if no policy avoids every dead end,
  /// or if the form is too large.
  OrdinaryForm(const Model& source, const Ending& ending);

  const Model& source() const { return *source_; }
  const Model& model() const { return made_ ? *made_ : *source_; }

  /// Whether the model serves as it stands, since each forbidden action is a twin of an allowed
  /// one.
  bool is_source() const { return !made_; }

  /// The number of steps that are built in. If there are any, `model` is solved without a horizon.
  std::optional<Index> unrolled_steps() const { return steps_; }

  const Shield& shield() const { return *shield_; }

  /// The states of `model` in a situation of the shield. Several may have one source.
  std::span<const Index> members(Index situation) const {
    return members_.empty() ? shield_->states(situation) : members_[situation];
  }
  Index source_state(Index state) const { return origin(state) % source_->states(); }
  Index step(Index situation) const { return shield_->states(situation)[0] / source_->states(); }

  struct Start {
    Index situation;
    Belief belief;
  };
  /// A belief, in these terms. Throws an `InputError` if the form has no place for it.
  Start start_from(SparseView belief, Index step) const;

 private:
  Index origin(Index state) const { return origins_.empty() ? state : origins_[state]; }

  const Model* source_;
  std::optional<Model> made_;
  std::optional<Index> steps_;
  std::optional<Shield> shield_;
  std::vector<Index> origins_;               ///< Empty unless shielded.
  std::vector<std::vector<Index>> members_;  ///< Likewise.
};

/// Says after which history the agent has no action, if there is one that a policy can avoid.
/// Throws an `InputError` that says so if none can.
std::optional<std::string> dead_end_warning(const Model& model, std::optional<Index> horizon);

/// Such as "after go:bump, every action is forbidden in a state that the agent may be in: a, b".
std::string describe(const DeadEnd& dead_end, const Model& model);

/// Throws an `InputError` if the model needs a horizon, and there is none.
void require_horizon_if_needed(const Model& model, std::optional<Index> horizon);

}  // namespace pinch
