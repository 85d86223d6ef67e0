#include "fitting/chain.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <fmt/format.h>

namespace pinch {
namespace {

/// Outer products are added this many steps at a time, while their rows are in the cache.
constexpr std::size_t kBlockSteps = 64;

std::size_t stride_for(const ModelData& model) { return RowTable(0, model.states.size()).stride(); }

std::size_t flow_cells(const ModelData& model, const CodedLog& log) {
  return is_dense(model, log) ? model.transitions.rows() * stride_for(model)
                              : model.transitions.nonzeros();
}

template <typename Values>
void add_to(Values& sums, const Values& more) {
  std::ranges::transform(sums, more, sums.begin(), std::plus());
}

}  // namespace

// A stored entry costs about as much as this many cells of a dense matrix. Only the kernels take
// outcomes.
bool is_dense(const ModelData& model, const CodedLog& log) {
  constexpr std::size_t kCellsPerEntry = 12;
  return !log.outcomes().empty() || model.transitions.rows() * stride_for(model) <=
                                        kCellsPerEntry * model.transitions.nonzeros();
}

void Counts::add(const Counts& more) {
  add_to(start, more.start);
  add_to(flows, more.flows);
  add_to(visits, more.visits);
  add_to(departures, more.departures);
}

MarkovChain::MarkovChain(const ModelData& model, const CodedLog& log,
                         std::span<const double> evidence)
    : model_(&model),
      log_(&log),
      states_(model.states.size()),
      stride_(stride_for(model)),
      dense_(is_dense(model, log)),
      kernels_(markov_steps(stride_)),
      evidence_(evidence),
      emissions_(log.actions().size() * stride_),
      matrices_(dense_ ? flow_cells(model, log) : 0),
      transposed_(matrices_.size()) {
  for (std::size_t row = 0; row < model.transitions.rows(); ++row) {
    const std::size_t state = row % states_;
    for (const auto& [observation, chance] : model.emissions.row(row)) {
      const Index symbol = log.symbol(static_cast<Index>(row / states_), observation);
      if (symbol != kNone) emissions_[symbol * stride_ + state] = chance;
    }
    if (!dense_) continue;
    for (const auto& [next, chance] : transitions(row / states_, state)) {
      matrices_[row * stride_ + next] = chance;
      transposed_[(row - state + next) * stride_ + state] = chance;
    }
  }
}

std::size_t MarkovChain::bytes_of_counts(const ModelData& model, const CodedLog& log) {
  return sizeof(double) * (flow_cells(model, log) +
                           (log.actions().size() + log.outcomes().size() + 1) * stride_for(model));
}

Counts MarkovChain::no_counts() const {
  return {std::vector<double>(states_), AlignedDoubles(flow_cells(*model_, *log_)),
          AlignedDoubles(emissions_.size()), AlignedDoubles(evidence_.size())};
}

void MarkovChain::begin(Trellis& trellis, std::size_t steps) const {
  if (trellis.scales.size() < steps) {
    trellis.scales.resize(steps);
    trellis.weights.resize((steps + 1) * stride_);
    trellis.backward.resize(stride_);
    trellis.arrivals.resize(kBlockSteps * stride_);
    trellis.leaving.resize(kBlockSteps * stride_);
    trellis.offsets.resize(model_->actions.size());
  }
  std::fill_n(trellis.weights.begin(), stride_, 0);
  for (const auto& [state, chance] : model_->start) {
    if (chance >= kFaintestWeight) trellis.weights[state] = chance;
  }
}

MarkovRun MarkovChain::run_of(StepRange steps, std::size_t first_row, Trellis& trellis) const {
  return {.states = states_,
          .stride = stride_,
          .symbols = log_->symbols(steps),
          .actions = log_->actions().data(),
          .matrices = matrices_.data(),
          .emissions = emissions_.data(),
          .outcomes = evidence_.empty() ? nullptr : log_->outcomes_from(steps.begin),
          .evidence = evidence_.data(),
          .weights = &trellis.weights[first_row * stride_],
          .leaving = trellis.leaving.data()};
}

double MarkovChain::forward(StepRange steps, Trellis& trellis) const {
  const MarkovRun run = run_of(steps, 0, trellis);
  std::fill_n(trellis.scales.begin(), steps.size(), 1);
  double lost = 0;
  for (std::size_t step = 0;; ++step) {
    step = dense_ ? kernels_.forward(run, step) : sparse_forward(run, step);
    if (step == steps.size()) return lost;
    const std::span after(run.weights + (step + 1) * stride_, states_);
    const double total = std::accumulate(after.begin(), after.end(), 0.0);
    if (total == 0) fail(steps.begin + step, run.weights + step * stride_);
    const double scale = trellis.scales[step] = 1 / total;
    for (double& weight : after) weight *= scale;
    lost += std::log(total);
  }
}

void MarkovChain::fail(std::size_t step, const double* weights) const {
  const auto [action, observation] = log_->log().steps[step];
  for (std::size_t state = 0; state < states_; ++state) {
    if (weights[state] == 0 || transitions(action, state).empty()) continue;
    log_->fail(step,
               fmt::format("the model says that observation '{}' cannot follow action '{}' at "
                           "this point of the episode; give it some probability",
                           model_->observations[observation], model_->actions[action]));
  }
  log_->fail(step, fmt::format("the model forbids action '{}' at this point of the episode",
                               model_->actions[action]));
}

std::size_t MarkovChain::sparse_forward(const MarkovRun& run, std::size_t first) const {
  for (std::size_t step = first; step < run.symbols.size(); ++step) {
    const Index symbol = run.symbols[step];
    const double* before = run.weights + step * stride_;
    double* after = run.weights + (step + 1) * stride_;
    std::fill_n(after, stride_, 0);
    for (std::size_t state = 0; state < states_; ++state) {
      if (before[state] == 0) continue;
      for (const auto& [next, chance] : transitions(run.actions[symbol], state)) {
        after[next] += before[state] * chance;
      }
    }
    double total = 0;
    for (std::size_t state = 0; state < states_; ++state) {
      if (after[state] == 0) continue;
      const double joint = after[state] * emissions_[symbol * stride_ + state];
      total += after[state] = joint < kFaintestWeight ? 0 : joint;
    }
    if (total < kSmallSum) return step;
  }
  return run.symbols.size();
}

void MarkovChain::backward(StepRange steps, Trellis& trellis, Counts& counts) const {
  for (std::size_t end = steps.size(); end > 0;) {
    const std::size_t first = end - std::min(end, kBlockSteps);
    MarkovRun run = run_of({steps.begin + first, steps.begin + end}, first, trellis);
    run.matrices = transposed_.data();
    const BackwardRows rows{.scales = &trellis.scales[first],
                            .backward = trellis.backward.data(),
                            .arrivals = trellis.arrivals.data(),
                            .visits = counts.visits.data(),
                            .departures = counts.departures.data()};
    if (dense_) {
      kernels_.backward(run, rows);
      add_flows(run, trellis, counts);
    } else {
      sparse_backward(run, rows, counts);
    }
    end = first;
  }
}

void MarkovChain::add_flows(const MarkovRun& run, Trellis& trellis, Counts& counts) const {
  for (std::size_t step = 0; step < run.symbols.size(); ++step) {
    trellis.offsets[run.actions[run.symbols[step]]].push_back(step * stride_);
  }
  for (std::size_t action = 0; action < trellis.offsets.size(); ++action) {
    std::vector<std::size_t>& offsets = trellis.offsets[action];
    if (offsets.empty()) continue;
    kernels_.add_outer_products(evidence_.empty() ? run.weights : run.leaving,
                                trellis.arrivals.data(), offsets, states_, stride_,
                                &counts.flows[action * states_ * stride_]);
    offsets.clear();
  }
}

void MarkovChain::sparse_backward(const MarkovRun& run, const BackwardRows& rows,
                                  Counts& counts) const {
  for (std::size_t step = run.symbols.size(); step-- > 0;) {
    const Index symbol = run.symbols[step];
    const double* before = run.weights + step * stride_;
    const double* after = before + stride_;
    for (std::size_t state = 0; state < states_; ++state) {
      rows.arrivals[state] = 0;
      if (after[state] == 0) continue;
      const std::size_t cell = symbol * stride_ + state;
      rows.visits[cell] += after[state] * rows.backward[state];
      rows.arrivals[state] = emissions_[cell] * rows.scales[step] * rows.backward[state];
    }
    for (std::size_t state = 0; state < states_; ++state) {
      if (before[state] == 0) continue;
      double total = 0;
      for (const Entry& entry : transitions(run.actions[symbol], state)) {
        total += entry.value * rows.arrivals[entry.index];
        counts.flows[position(entry)] += before[state] * rows.arrivals[entry.index];
      }
      rows.backward[state] = total;
    }
  }
}

// Every step's term has the probability as a factor, so the flows leave it out.
double MarkovChain::transition_count(const Counts& counts, std::size_t row,
                                     const Entry& entry) const {
  if (is_forbidden(*model_, row)) return 0;
  return entry.value * counts.flows[dense_ ? row * stride_ + entry.index : position(entry)];
}

double MarkovChain::emission_count(const Counts& counts, Index action, Index state,
                                   Index observation) const {
  const Index symbol = log_->symbol(action, observation);
  return symbol == kNone ? 0 : counts.visits[symbol * stride_ + state];
}

}  // namespace pinch
