// Models to start from when the user has none.
#pragma once

#include <vector>

#include "fitting/coded_log.hpp"
#include "pinch/fit.hpp"
#include "pinch/random.hpp"

namespace pinch {

/// Every guess allows every transition, and every observation that the log has anywhere. Each
/// action earns its mean reward in the log.
///
/// The likelihood says nothing of where episodes stop, so by itself a fit would let rewards go on
/// for ever. If some steps end their episode too regularly for chance, they alone lead to one more
/// state, which is absorbing and free.
class Guesser {
 public:
  /// Both must outlive it.
  Guesser(const CodedLog& log, const FromGuesses& shape);

  ModelData guess(Random random) const;

 private:
  /// The observations that can follow an action.
  struct Sequels {
    std::vector<bool> ends;  ///< By observation.
    Index endings = 0;
    bool can_go_on = true;
  };

  void find_endings();
  void add_rows(ModelData& guess, Index action, const std::vector<SparseVector>& emissions,
                double staying, Random& random) const;

  const CodedLog* log_;
  const FromGuesses* shape_;
  std::vector<Sequels> sequels_;  ///< By action.
  std::vector<double> rewards_;   ///< Likewise.
  bool has_end_ = false;
};

}  // namespace pinch
