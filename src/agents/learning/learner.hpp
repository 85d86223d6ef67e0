// What every learner is told and asked. It meets the model only through its episodes.
#pragma once

#include <memory>

#include "pinch/learning.hpp"
#include "pinch/random.hpp"

namespace pinch {

/// All that a learner knows beforehand.
struct Task {
  Index actions;
  Index observations;
  Index visible_values;
  double discount;
  Index steps;  ///< An episode is cut after this many.
  const LearningOptions& options;
  Random& random;
};

struct Feedback {
  Index observation;
  double reward;  ///< As maximised.
  bool over;      ///< Whether the episode has come to its own end.
};

class Learner {
 public:
  virtual ~Learner() = default;

  /// `visible` is the fully observed part of the first state.
  virtual void begin(Index visible) = 0;
  virtual Index act() = 0;
  virtual void observe(const Feedback& feedback) = 0;
  virtual void end() = 0;

  /// The last call. A controller comes without values.
  virtual PolicyForm finish() = 0;
  /// Whether it has run out of room for rows.
  virtual bool full() const { return false; }
};

}  // namespace pinch
