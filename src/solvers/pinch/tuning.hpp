// Every constant that steers the pinch method, with its reason. None affects whether a bound holds.
#pragma once

#include <array>
#include <cstddef>

namespace pinch::pinching::tuning {

// The size of a round.

/// A round expands this share of the occupied choices. More wastes work on stale leaks, and less
/// spends it on finding them.
inline constexpr double kGrowthRate = 0.03;
/// It also expands this share of the stored points, so that a large graph fills the threads.
inline constexpr double kStoredGrowthRate = 0.001;
inline constexpr std::size_t kLeastExpansions = 4;
/// Solving a mixture again is cheaper than a new point, and often stops the leak.
inline constexpr std::size_t kRemixesPerExpansion = 4;
/// Enough to keep the lower bound fresh where leaks are measured.
inline constexpr std::size_t kBackupsPerExpansion = 6;

// Where to grow.

/// An error per step adds up over the steps that episodes really last, which may be far fewer than
/// the discount allows. Occupancy misses their faint ends, so it counts this many times.
inline constexpr double kStepsPerOccupied = 2;
/// The share of its own gap that counts beside a leak, so that no edge or choice starves.
inline constexpr double kEdgeGapShare = 0.01;
inline constexpr double kChoiceGapShare = 0.1;
/// The share of the gap that dropping a new point's faint states may cost.
inline constexpr double kTrimmingError = 0.3;
/// What a mixture leaves to the corners becomes a point if it has so much of the edge's leak and
/// gap. If it is nearly the whole successor, the successor serves better.
inline constexpr double kRemainderLeakShare = 0.5;
inline constexpr double kRemainderGapShare = 0.1;
inline constexpr double kLargestRemainder = 0.95;
/// Its states below this share are dropped, as each keeps it from fitting under some beliefs.
inline constexpr double kFaintInRemainder = 0.01;
/// Occupancy is passed on only when this share of a visit's total has gathered, which bounds the
/// laps around any cycle.
inline constexpr double kShareWorthPassing = 0.2;
/// Visits that hold less than this share of the gap are not followed.
inline constexpr double kFaintestVisit = 1e-5;

// Mixtures.

/// Passes of pricing when an edge is made, and when it has leaked and is solved again.
inline constexpr int kFirstPasses = 2;
inline constexpr int kLaterPasses = 3;
/// Enough to fill a basis in a few passes, and few enough to keep the LP small.
inline constexpr std::size_t kColumnsPerPass = 8;
/// Actions that are not the largest now may become so, so overall depth counts for a little too.
inline constexpr double kDepthBonus = 0.4;
/// For that reason a new mixture may also be higher than the old, by this share of its gap.
inline constexpr double kRemixAllowance = 0.01;

// Sweeps.

/// The share of the gap that may be left unswept.
inline constexpr double kSolvingError = 0.01;
/// Most of a round's gain reaches the start within this many sweeps of the occupied points.
inline constexpr int kSweepsPerRound = 3;
/// All points are solved for once the rounds have touched this many times their number.
inline constexpr std::size_t kRoundsPerSolve = 8;
inline constexpr int kMostSolveSweeps = 60;
/// For values that start far off, and are solved for only once.
inline constexpr int kMostSettlingSweeps = 400;

// Dives, which find long plans but do little for the upper bound.

/// A dive ends where this share of its starting gap is left.
inline constexpr double kDiveFloor = 0.01;
inline constexpr std::size_t kFirstDiveDepth = 100;
/// The steps for each expansion: at least, at most, and where the lower bound rises as fast as the
/// upper one falls.
inline constexpr double kFewestDiveSteps = 0.05;
inline constexpr double kMostDiveSteps = 1;
inline constexpr double kDiveStepsPerRise = 5;
inline constexpr double kUsualDiveLength = 16;

// Backups.

/// A new vector must gain this share of the gap per step, or it only slows the scans.
inline constexpr double kLeastGain = 0.03;
/// A lookup ignores each state that can change no value by this share of the gap per step.
inline constexpr double kNegligibleInScans = 0.1;
/// A vector leaves the scans once no backup has used it for so many rounds.
inline constexpr unsigned kIdleRounds = 6;
/// Below this many vectors, freeing the unreachable ones is not worth the walk.
inline constexpr std::size_t kFewestCollected = 2000;

// Sharing work with the ascent and the rollouts, for each unit of the search's.

/// What has gained nothing is still tried now and then, as it may pay later.
inline constexpr double kLeastShare = 0.025;
/// The upper bound must go on falling, whatever the lower one does.
inline constexpr double kMostShare = 2;
/// The ascent usually pays best at the start, and rollouts only where the search is stuck.
inline constexpr double kFirstAscentShare = 0.6;
inline constexpr double kFirstRolloutShare = 0.05;
/// The ascent's least share while the search's policy is too large and the ascent's is behind.
inline constexpr double kCatchUpShare = 0.5;
/// That is halved after so many starts in vain, as there may be no small policy to find.
inline constexpr double kVainStartsPerHalving = 8;

// The ascent.

/// The share of the gap by which its evaluations may be off.
inline constexpr double kAscentError = 0.007;
/// Small controllers are quick to improve; each new start doubles this.
inline constexpr std::size_t kFirstAscentNodes = 12;
/// It also starts with a node for every so many of the search's vectors, most of which are seldom
/// used.
inline constexpr std::size_t kVectorsPerAscentNode = 8;
/// With more blocks than this, it first tries a node for each, and may grow to so many for each.
inline constexpr std::size_t kManyBlocks = 100;
inline constexpr std::size_t kMostNodesPerBlock = 6;
/// A gain is of use if this many like it would catch up with the search.
inline constexpr double kStepsToCatchUp = 3;
/// It starts again from the search's controller once it lags by more than its last gain. A fresh
/// start gets a step unless it lags by this share of the gap.
inline constexpr double kFreshStartLag = 0.2;
/// After so many useless steps it starts again or, if it leads, waits until it is overtaken.
inline constexpr int kStallsBeforeRestart = 3;
inline constexpr int kStallsBeforeWaiting = 5;
/// The share of the gap that a small policy may give up against the search's large one.
inline constexpr double kSmallPolicyLoss = 0.15;
/// The share of the gap from which that loss is worth some work.
inline constexpr double kCatchUpLag = 0.03;
inline constexpr int kMostMendingSteps = 5;
/// The search's history is dropped once it is this many times the largest policy.
inline constexpr std::size_t kHistoryLimit = 4;

/// A rollout's length; it doubles whenever one is cut off with much still to gain.
inline constexpr std::size_t kFirstRolloutSteps = 32;
/// A rollout that gains this share of the gap has found a plan whose other branches are waiting, so
/// a few more follow at once.
inline constexpr double kBreakthrough = 0.1;
inline constexpr double kRolloutsPerBreakthrough = 6;

// Discount 1.

/// The search runs this far below 1. Nearer to 1 is slower to settle, so each is tried only once
/// the gap at 1, or what the discount takes, is this many times the search's own gap.
inline constexpr std::array kDiscountShortfalls{1e-3, 1e-4, 1e-5, 1e-7, 1e-9};
inline constexpr double kMostDiscountingError = 4;
/// A proof at 1 costs as much as many rounds, so it waits until the search has grown this much.
inline constexpr double kGrowthPerProof = 2.5;
/// The share of the gap that a proof may give away, and the sweeps after which it gives up.
inline constexpr double kProofError = 0.003;
inline constexpr int kMostProofSweeps = 1500;
/// Fewer where a lower bound can be had by rising from the discounted one.
inline constexpr int kMostRisingSweeps = 200;
/// The time kept back for the last proof, over what its size suggests.
inline constexpr double kProofReserve = 1.3;
/// What a stopped run may still spend on proving what it has found.
inline constexpr double kLeastProofSeconds = 0.3;

// Long horizons.

/// The search first looks this many steps ahead, which is quick and mostly enough. If that
/// misleads it, it looks so many times farther, unless the horizon is near.
inline constexpr double kFirstLookAhead = 100;
inline constexpr double kLookAheadGrowth = 10;
inline constexpr double kLeastLookAheadGrowth = 3;
/// The share of the gap that is given away by not sweeping every step.
inline constexpr double kHorizonError = 0.02;
/// A search with a stage for each step follows only if its first tables fit this many times.
inline constexpr double kRoomForStages = 4;
/// A few megabytes of text.
inline constexpr double kMostValuesInStages = 3e5;

/// A search that neither grows nor moves a bound for so many rounds has stalled.
inline constexpr unsigned kMostIdleRounds = 300;

}  // namespace pinch::pinching::tuning
