// A proof of both bounds, which can be checked without trusting the search that found it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pinch/errors.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Weights on stored points, by their number. What they leave of a belief goes to the corners.
using Weights = std::vector<Entry>;

struct Certificate {
  /// Its bounds are no more than its origin, a mixture of earlier points, gives.
  struct Point {
    Index stage = 0;
    SparseVector belief;
    Weights origin;
  };

  /// A successor, scaled by its probability.
  struct Branch {
    Index observation = 0;
    Weights weights;
  };

  /// An upper bound on one action at one belief, by looking a step ahead.
  struct Expansion {
    /// The corners come first, stage by stage, and then the stored points.
    Index belief = 0;
    Index action = 0;
    double value = 0;
    std::vector<Branch> branches;
  };

  double lower = 0;  ///< As claimed, and as maximised.
  double upper = 0;
  Policy policy;
  std::vector<double> terminal_values;  ///< By state, after a horizon; empty if they are zero.
  std::vector<double> corners;          ///< Upper bounds by stage, state and action.
  std::vector<Point> points;
  std::vector<Expansion> expansions;  ///< Ascending by belief and action.
  std::vector<Weights> roots;         ///< For each visible value that the start allows.
};

struct Proven {
  double lower;
  double upper;
};

/// Checks a certificate with rounding directed against it, and shares no code with the solvers.
///
/// The lower bound is the controller's value: no vector may exceed the backup of its successors.
/// The upper bound rests on each action's value being convex in the belief: no bound may lie below
/// its look-ahead through the weights. What either misses by rounding is charged, for every step to
/// come, to the result. The model is taken as read, in doubles.
///
/// At discount 1 without a horizon nothing can be charged. Instead a positive lower value, and a
/// negative upper one, must hold with room to spare, which shows that they fade as an episode goes
/// on. An upper value that is not negative may miss by rounding, as a free cycle leaves no room.
///
/// Returns the bounds that are proven, or throws `Refuted` if they miss the claimed ones by more
/// than rounding or 0.5% of the gap.
Proven verify(const Model& model, const Certificate& certificate);

/// Writes atomically. Throws an `OutputError`.
void write_certificate(const std::filesystem::path& path, const Certificate& certificate,
                       const Model& model, bool discount_overridden = false);

/// The discount that took the place of the model's own, if one did. Throws an `InputError` if the
/// file is no certificate.
std::optional<double> overriding_discount(const std::string& path);

/// Throws `Refuted` if it was made for another model or has been changed since. It is not verified.
Certificate read_certificate(const std::string& path, const Model& model);

}  // namespace pinch
