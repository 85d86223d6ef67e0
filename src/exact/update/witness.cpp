#include <algorithm>
#include <numeric>

#include "exact/pruning/witness_lp.hpp"
#include "exact/update/algorithms.hpp"
#include "exact/update/choices.hpp"

namespace pinch {
namespace {

constexpr Index kLanes = DoubleTiles::kLanes;

class WitnessSearch {
 public:
  WitnessSearch(const Projections& action, double epsilon, EffortBudget& effort)
      : chooser_(std::span(&action, 1), effort),
        epsilon_(epsilon),
        effort_(&effort),
        found_(action.sets.size()),
        vectors_(chooser_.states().size()),
        region_(vectors_.length()),
        current_term_(vectors_.length()),
        losses_(action.sets.size()),
        choices_(action.sets.size()),
        values_(vectors_.length()) {}

  CrossSums run(const CrossSums& known) {
    SparseVector belief;
    for (std::size_t sum = 0; sum < known.size(); ++sum) {
      std::copy_n(&known.choices[sum * choices_.size()], choices_.size(), choices_.begin());
      chooser_.states().restrict(known.witnesses.row(sum), belief);
      add(belief);
    }
    if (known.size() == 0) add_best(SparseVector{{0, 1}});

    // A sum's region only shrinks as others are found, so it need not be examined twice.
    for (Index sum = 0; sum < vectors_.size(); ++sum) {
      region_.truncate(0);
      for (std::size_t set = 0; set < losses_.size(); ++set) try_other_terms(sum, set);
    }
    return found_.sums(chooser_.states(), std::accumulate(losses_.begin(), losses_.end(), 0.0));
  }

 private:
  bool add(SparseView belief) {
    effort_->spend(chooser_.scan_work());
    if (!found_.add(choices_, belief)) return false;
    chooser_.add_up(0, choices_, values_);
    effort_->make_room_to_grow(vectors_.size(), 2 * values_.size() + choices_.size());
    vectors_.add(values_);
    return true;
  }

  bool add_best(SparseView belief) {
    chooser_.choose(0, belief, choices_);
    return add(belief);
  }

  void raise_walls(Index sum) {
    const Index walls = region_.walls().size();
    if (walls == vectors_.size()) return;
    effort_->spend(std::uint64_t{3} * (vectors_.size() - walls) * vectors_.length());
    vectors_.get(sum, values_);
    region_.prefer(values_, vectors_, walls);
  }

  void try_other_terms(Index sum, std::size_t set) {
    const DoubleTiles& terms = chooser_.sets(0)[set];
    const Index own = found_.choices(sum)[set];
    current_term_.truncate(0);
    current_term_.add(terms, own);
    open_.assign(terms.tile_count(), 0xff);
    for (Index term = 0; term < terms.size(); ++term) {
      if (term != own && (open_[term / kLanes] >> term % kLanes & 1) != 0) try_term(sum, set, term);
    }
  }

  void try_term(Index sum, std::size_t set, Index term) {
    const DoubleTiles& terms = chooser_.sets(0)[set];
    terms.get(term, values_);
    lp_.start(values_, epsilon_);
    while (true) {
      raise_walls(sum);
      const WitnessLp::Verdict verdict = lp_.search(current_term_, region_);
      effort_->spend(lp_.take_work());
      if (verdict == WitnessLp::Verdict::kDominated) break;
      if (verdict == WitnessLp::Verdict::kWitness && add_best(lp_.witness())) continue;
      return try_whole_sum(sum, set, term);
    }
    losses_[set] = std::max(losses_[set], lp_.loss());
    if (lp_.dominating_ray(ray_)) terms.clear_below(ray_, open_);
  }

  /// Where rounding blurs the region, as beside a huge penalty, the changed sum is compared with
  /// all those found. Once it is among them, it cannot gain.
  void try_whole_sum(Index sum, std::size_t set, Index term) {
    std::vector<Index> changed(found_.choices(sum).begin(), found_.choices(sum).end());
    changed[set] = term;
    chooser_.add_up(0, changed, values_);
    lp_.start(values_, epsilon_);
    WitnessLp::Verdict verdict{};
    do {
      verdict = lp_.search(vectors_);
      effort_->spend(lp_.take_work());
    } while (verdict == WitnessLp::Verdict::kWitness && add_best(lp_.witness()));
    if (verdict == WitnessLp::Verdict::kDominated) {
      losses_[set] = std::max(losses_[set], lp_.loss());
    } else {
      choices_ = changed;
      add(lp_.witness());
    }
  }

  SumChooser chooser_;
  double epsilon_;
  EffortBudget* effort_;
  ChoiceSet found_;
  DoubleTiles vectors_;
  BeliefRegion region_;  ///< Where the sum under test beats the others found.
  DoubleTiles current_term_;
  WitnessLp lp_;
  DoubleTiles::Ray ray_;
  std::vector<std::uint8_t> open_;
  std::vector<double> losses_;  ///< By set.
  std::vector<Index> choices_;
  std::vector<double> values_;
};

}  // namespace

CrossSums witness_algorithm(const Projections& action, const CrossSums& known, double epsilon,
                            EffortBudget& effort) {
  return WitnessSearch(action, epsilon, effort).run(known);
}

}  // namespace pinch
