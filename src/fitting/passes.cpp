#include "fitting/passes.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <numeric>
#include <utility>

namespace pinch {
namespace {

/// A longer episode is cut into stretches, and all but the last are filtered twice.
constexpr std::size_t kStretchBytes = 16'000'000;

constexpr std::size_t kMostGroups = 32;
constexpr std::size_t kLeastGroupSteps = 4096;
constexpr std::size_t kBytesOfAllCounts = 200'000'000;

/// Polls `stop` only once in so many steps, since episodes may be very short.
class Poller {
 public:
  Poller(const Stop& stop, std::atomic<bool>& stopped) : stop_(&stop), stopped_(&stopped) {}

  bool operator()(StepRange done) {
    constexpr std::size_t kStepsBetweenPolls = 2048;
    steps_ += done.size();
    if (steps_ >= kStepsBetweenPolls) {
      steps_ = 0;
      if (*stop_ && (*stop_)()) *stopped_ = true;
    }
    return !stopped_->load(std::memory_order_relaxed);
  }

 private:
  const Stop* stop_;
  std::atomic<bool>* stopped_;
  std::size_t steps_ = 0;
};

double row_sum(const Trellis& trellis, std::size_t row, std::size_t stride) {
  const double* first = &trellis.weights[row * stride];
  return std::accumulate(first, first + stride, 0.0);
}

}  // namespace

Passes::Passes(const ModelData& model, const CodedLog& log, Episodes episodes)
    : episodes_(std::move(episodes)),
      steps_(count_steps(episodes_)),
      stride_(RowTable(0, model.states.size()).stride()),
      bytes_of_counts_(MarkovChain::bytes_of_counts(model, log)) {
  const std::size_t groups = std::clamp<std::size_t>(
      std::min(steps_ / kLeastGroupSteps, kBytesOfAllCounts / bytes_of_counts_), 1, kMostGroups);
  std::size_t done = 0;
  for (std::size_t episode = 0; episode < episodes_.size(); ++episode) {
    done += episodes_[episode].size();
    if (done * groups >= (group_ends_.size() + 1) * steps_) group_ends_.push_back(episode + 1);
  }
  if (group_ends_.empty() || group_ends_.back() < episodes_.size()) {
    group_ends_.push_back(episodes_.size());
  }
}

std::size_t Passes::stretch_steps(StepRange episode) const {
  const std::size_t fitting = kStretchBytes / (sizeof(double) * stride_);
  if (episode.size() <= fitting) return episode.size();
  // No shorter than the square root, or the checkpoints would outgrow the stretch.
  return std::max(fitting, static_cast<std::size_t>(std::sqrt(episode.size())));
}

std::size_t Passes::bytes() const {
  std::size_t rows = 0;
  for (const StepRange& episode : episodes_) {
    rows = std::max(rows, stretch_steps(episode) + episode.size() / stretch_steps(episode));
  }
  return (group_ends_.size() + 2) * bytes_of_counts_ +
         std::min(group_ends_.size(), thread_slots()) * rows * stride_ * sizeof(double);
}

/// Leaves the last stretch in the trellis.
std::optional<double> Passes::forward(const MarkovChain& chain, StepRange episode, Scratch& scratch,
                                      const StretchVisitor& go_on) const {
  const std::size_t length = stretch_steps(episode);
  AlignedDoubles& weights = scratch.trellis.weights;
  chain.begin(scratch.trellis, length);
  scratch.checkpoints.clear();
  double log_likelihood = 0;
  for (std::size_t begin = episode.begin;; begin += length) {
    const StepRange stretch{begin, std::min(begin + length, episode.end)};
    log_likelihood += chain.forward(stretch, scratch.trellis);
    if (!go_on(stretch)) return std::nullopt;
    if (stretch.end == episode.end) {
      return log_likelihood + std::log(row_sum(scratch.trellis, stretch.size(), stride_));
    }
    scratch.checkpoints.insert(scratch.checkpoints.end(), weights.data(), &weights[stride_]);
    std::copy_n(&weights[length * stride_], stride_, weights.begin());
  }
}

bool Passes::backward(const MarkovChain& chain, StepRange episode, Scratch& scratch, Counts& counts,
                      const StretchVisitor& go_on) const {
  Trellis& trellis = scratch.trellis;
  const std::size_t length = stretch_steps(episode);
  std::size_t earlier = scratch.checkpoints.size() / stride_;
  StepRange stretch{episode.begin + earlier * length, episode.end};
  std::ranges::fill(trellis.backward, 1 / row_sum(trellis, stretch.size(), stride_));
  chain.backward(stretch, trellis, counts);
  while (earlier-- > 0) {
    stretch = {stretch.begin - length, stretch.begin};
    if (!go_on(stretch)) return false;
    std::copy_n(&scratch.checkpoints[earlier * stride_], stride_, trellis.weights.begin());
    chain.forward(stretch, trellis);
    chain.backward(stretch, trellis, counts);
  }
  for (std::size_t state = 0; state < counts.start.size(); ++state) {
    const double weight = trellis.weights[state];
    if (weight > 0) counts.start[state] += weight * trellis.backward[state];
  }
  return true;
}

/// Of several errors it throws the first group's, whichever thread met one first.
void Passes::for_each_group(
    const std::function<void(std::size_t, std::span<const StepRange>)>& job) {
  std::vector<std::exception_ptr> errors(group_ends_.size());
  parallel_for(group_ends_.size(), 1, [&](std::size_t group) {
    const std::size_t first = group == 0 ? 0 : group_ends_[group - 1];
    try {
      job(group, std::span(episodes_).subspan(first, group_ends_[group] - first));
    } catch (const InputError&) {
      errors[group] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

double Passes::log_likelihood(const MarkovChain& chain) {
  std::vector<double> sums(group_ends_.size());
  const StretchVisitor always = [](StepRange) { return true; };
  for_each_group([&](std::size_t group, std::span<const StepRange> episodes) {
    double sum = 0;
    for (const StepRange& episode : episodes) {
      sum += forward(chain, episode, scratch_.local(), always).value_or(0);
    }
    sums[group] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

std::optional<Expectation> Passes::expect(const MarkovChain& chain, const Stop& stop) {
  std::vector<Expectation> parts(group_ends_.size());
  std::atomic<bool> stopped = false;
  for_each_group([&](std::size_t group, std::span<const StepRange> episodes) {
    Scratch& scratch = scratch_.local();
    const StretchVisitor go_on = Poller(stop, stopped);
    Expectation part{.counts = chain.no_counts()};
    for (const StepRange& episode : episodes) {
      const std::optional<double> more = forward(chain, episode, scratch, go_on);
      if (!more || !backward(chain, episode, scratch, part.counts, go_on)) return;
      part.log_likelihood += *more;
    }
    parts[group] = std::move(part);
  });
  if (stopped) return std::nullopt;
  for (std::size_t group = 1; group < parts.size(); ++group) {
    parts[0].log_likelihood += parts[group].log_likelihood;
    parts[0].counts.add(parts[group].counts);
  }
  return std::move(parts[0]);
}

void Passes::filter(const MarkovChain& chain,
                    const std::function<void(std::size_t, const double*)>& visit,
                    const Stop& stop) {
  Scratch& scratch = scratch_.local();
  std::atomic<bool> stopped = false;
  const StretchVisitor go_on = [&, poll = Poller(stop, stopped)](StepRange stretch) mutable {
    for (std::size_t step = 0; step < stretch.size(); ++step) {
      visit(stretch.begin + step, &scratch.trellis.weights[step * stride_]);
    }
    return poll(stretch);
  };
  for (const StepRange& episode : episodes_) {
    if (!forward(chain, episode, scratch, go_on)) return;
  }
}

}  // namespace pinch
