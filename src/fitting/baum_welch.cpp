#include "fitting/baum_welch.hpp"

#include <cmath>
#include <utility>

namespace pinch {
namespace {

constexpr double kLeastProbability = 1e-12;

/// A row with less evidence than this keeps its probabilities, which rounding would otherwise set.
constexpr double kNoEvidence = 1e-9;

/// A reward that a state is expected to have given less often than this is left out of its mean.
constexpr double kFaintCount = 1e-4;

/// Turns the counts into the likeliest distribution. All three rows have the same indices.
void estimate(SparseVector& counts, SparseView current, SparseView start, double prior) {
  const double total = sum(counts) + prior;
  if (total < kNoEvidence) return counts.assign(current.begin(), current.end());
  for (std::size_t at = 0; at < counts.size(); ++at) {
    counts[at].value = std::max((counts[at].value + prior * start[at].value) / total,
                                std::min(start[at].value, kLeastProbability));
  }
  normalize(counts);
}

/// `count(row, entry)` is the expected count of an entry of `current`.
template <typename Count>
SparseMatrix estimate(const SparseMatrix& current, const SparseMatrix& start, double prior,
                      std::vector<double>& visits, const Count& count) {
  SparseMatrix next;
  next.reserve(current.rows(), current.nonzeros());
  visits.clear();
  SparseVector counts;
  for (std::size_t row = 0; row < current.rows(); ++row) {
    counts.clear();
    for (const Entry& entry : current.row(row)) counts.push_back({entry.index, count(row, entry)});
    visits.push_back(sum(counts));
    estimate(counts, current.row(row), start.row(row), prior);
    next.add_row(counts);
  }
  return next;
}

double cross_entropy(SparseView start, SparseView row) {
  double total = 0;
  for (std::size_t at = 0; at < row.size(); ++at)
    total -= start[at].value * std::log(row[at].value);
  return total;
}

}  // namespace

BaumWelch::BaumWelch(ModelData start, const Rules& rules, const CodedLog& log, Passes& passes)
    : rules_(&rules),
      log_(&log),
      passes_(&passes),
      start_(std::move(start)),
      current_(start_),
      next_(start_) {
  const std::size_t stride = RowTable(0, start_.states.size()).stride();
  estimate_evidence(AlignedDoubles(log.outcomes().size() * stride), stride);
  iterate({});
}

bool BaumWelch::iterate(const Stop& stop) {
  const MarkovChain chain(next_, *log_, evidence_);
  const std::optional<Expectation> expected = passes_->expect(chain, stop);
  if (!expected) return false;
  const double log_posterior = expected->log_likelihood + log_prior(next_);
  if (!trace_.empty()) {
    converged_ = log_posterior - log_posterior_ <= rules_->least_gain;
    if (log_posterior < log_posterior_) return true;  // By rounding.
  }
  log_posterior_ = log_posterior;
  trace_.push_back(expected->log_likelihood);
  maximize(chain, expected->counts);
  return true;
}

/// Up to a constant.
double BaumWelch::log_prior(const ModelData& model) const {
  if (rules_->prior == 0) return 0;
  double total = cross_entropy(start_.start, model.start);
  for (std::size_t row = 0; row < model.transitions.rows(); ++row) {
    total += cross_entropy(start_.transitions.row(row), model.transitions.row(row)) +
             cross_entropy(start_.emissions.row(row), model.emissions.row(row));
  }
  return -rules_->prior * total;
}

/// The chain is that of `next_`, which becomes current.
void BaumWelch::maximize(const MarkovChain& chain, const Counts& counts) {
  const Index states = start_.states.size();
  SparseVector first = next_.start;
  for (Entry& entry : first) entry.value = counts.start[entry.index];
  estimate(first, next_.start, start_.start, rules_->prior);
  SparseMatrix transitions =
      estimate(next_.transitions, start_.transitions, rules_->prior, visits_.transitions,
               [&](std::size_t row, const Entry& entry) {
                 return chain.transition_count(counts, row, entry);
               });
  SparseMatrix emissions =
      estimate(next_.emissions, start_.emissions, rules_->prior, visits_.emissions,
               [&](std::size_t row, const Entry& entry) {
                 return chain.emission_count(counts, static_cast<Index>(row / states),
                                             static_cast<Index>(row % states), entry.index);
               });

  std::swap(current_, next_);
  if (!rules_->holds(ModelTable::kStart)) next_.start = std::move(first);
  if (!rules_->holds(ModelTable::kTransitions)) next_.transitions = std::move(transitions);
  if (!rules_->holds(ModelTable::kEmissions)) next_.emissions = std::move(emissions);
  if (evidence_.empty()) return;
  estimate_evidence(counts.departures, chain.stride());
  estimate_rewards(counts.departures, chain.stride());
}

/// Without counts, the rewards of a symbol are equally likely.
void BaumWelch::estimate_evidence(const AlignedDoubles& departures, std::size_t stride) {
  const std::vector<CodedLog::Outcome>& outcomes = log_->outcomes();
  const auto total_of = [&](std::size_t cell) {
    return outcomes[cell / stride].symbol * stride + cell % stride;
  };
  std::vector<double> totals(log_->actions().size() * stride);
  for (std::size_t cell = 0; cell < departures.size(); ++cell) {
    totals[total_of(cell)] += departures[cell] + kNoEvidence;
  }
  evidence_.resize(departures.size());
  for (std::size_t cell = 0; cell < departures.size(); ++cell) {
    evidence_[cell] = (departures[cell] + kNoEvidence) / totals[total_of(cell)];
  }
}

/// The mean of the log's rewards, weighted by the posterior. The start's are the prior.
void BaumWelch::estimate_rewards(const AlignedDoubles& departures, std::size_t stride) {
  const std::size_t states = start_.states.size();
  const double sign = start_.objective == Objective::kCost ? -1 : 1;
  current_.rewards = start_.rewards;
  std::vector<double> totals(current_.rewards.size(), rules_->prior);
  for (std::size_t outcome = 0; outcome < log_->outcomes().size(); ++outcome) {
    const auto [symbol, reward] = log_->outcomes()[outcome];
    for (std::size_t state = 0; state < states; ++state) {
      const std::size_t row = log_->actions()[symbol] * states + state;
      const double count = departures[outcome * stride + state];
      if (count < kFaintCount) continue;
      totals[row] += count;
      const double share = count / totals[row];
      double& mean = current_.rewards[row];
      mean = share == 1 ? sign * reward : mean + share * (sign * reward - mean);
    }
  }
}

}  // namespace pinch
