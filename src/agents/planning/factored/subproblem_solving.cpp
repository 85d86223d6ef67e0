// The part of `Subproblem` that solves it, and follows the solution.
#include <algorithm>
#include <array>
#include <numeric>

#include "agents/planning/factored/subproblem.hpp"

namespace pinch {
namespace {

constexpr int kMostSweeps = 1000;
constexpr int kLongestCourse = 1000;
constexpr double kNegligibleWeight = 1e-3;

/// Over the visible values that follow; `worth` has one for each, a stride apart.
double mean_worth(const auto& branches, const double* worth, std::size_t stride) {
  double mean = 0;
  for (const auto& branch : branches) mean += branch.chance * worth[branch.to * stride];
  return mean;
}

std::size_t cost_of(const auto& choice, std::size_t size) { return choice.plain ? 1 : size * size; }

/// Sweeps run up and down by turns, so that values spread quickly either way.
std::size_t in_sweep(std::size_t sweep, std::size_t turn, std::size_t count) {
  return sweep % 2 == 0 ? turn : count - 1 - turn;
}

/// Adds a scaled square matrix times a branch's, which is the identity if it is empty.
void add_product(double scale, const double* left, std::span<const double> right, Index size,
                 double* to) {
  for (Index cell = 0; cell < size * size; ++cell) {
    if (right.empty()) to[cell] += scale * left[cell];
    for (Index after = 0; !right.empty() && after < size; ++after) {
      to[cell - cell % size + after] += scale * left[cell] * right[cell % size * size + after];
    }
  }
}

}  // namespace

void Subproblem::back_up(const Choice& choice, Index number, const std::vector<double>& vectors,
                         double* vector) const {
  const std::size_t count = points();
  for (Index value = 0; value < size_; ++value) {
    double later = 0;
    for (const Branch& branch : choice.branches) {
      if (branch.weights.empty()) {
        later += branch.chance * vectors[(branch.to * count + number) * size_ + value];
        continue;
      }
      const double* next = &vectors[(branch.to * count + branch.links[number]) * size_];
      const double* weights = &branch.weights[std::size_t{value} * size_];
      later += branch.chance * std::inner_product(weights, weights + size_, next, 0.0);
    }
    vector[value] = choice.rewards[value] + discount_ * later;
  }
}

// Nodes keep whole vectors. Their values at the points alone would let a policy profit from the
// rounding of its posteriors.
Subproblem::Solution Subproblem::solve(std::span<const double> on_stopping,
                                       double tolerance) const {
  const std::size_t count = points();
  Solution solution{std::vector<Index>(on_stopping.size() * count, kNone)};
  std::vector<double> worth;  // By node, at its own point.
  std::vector<double> vectors;
  for (const double value : on_stopping) {
    worth.insert(worth.end(), count, value);
    vectors.insert(vectors.end(), count * size_, value);
  }
  std::array<double, kMostValues> vector{};
  const auto improve = [&](std::size_t visible, Index choice_number) {
    const Choice& choice = choices_[choice_number];
    bool improved = false;
    for (Index number = 0; number < count; ++number) {
      const std::size_t node = visible * count + number;
      if (choice.plain &&
          choice.rewards[0] + discount_ * mean_worth(choice.branches, &worth[number], count) <=
              worth[node] + tolerance) {
        continue;
      }
      back_up(choice, number, vectors, vector.data());
      const double value =
          std::inner_product(vector.begin(), vector.begin() + size_, point(number).begin(), 0.0);
      if (value <= worth[node] + tolerance) continue;
      worth[node] = value;
      std::copy_n(vector.begin(), size_, &vectors[node * size_]);
      solution.choices[node] = choice_number;
      improved = true;
    }
    solution.backups += count * choice.branches.size() * cost_of(choice, size_);
    return improved;
  };

  // A choice is tried again only if a visible value that it leads to has improved since.
  std::vector<std::size_t> improved_at(on_stopping.size(), 1);
  std::vector<std::size_t> tried_at(choices_.size());
  std::size_t clock = 1;
  for (std::size_t sweep = 0, before = 0; sweep < kMostSweeps && clock != before; ++sweep) {
    before = clock;
    for (std::size_t turn = 0; turn < on_stopping.size(); ++turn) {
      const std::size_t visible = in_sweep(sweep, turn, on_stopping.size());
      for (Index each = first_choice_[visible]; each < first_choice_[visible + 1]; ++each) {
        const auto is_news = [&](const Branch& to) { return improved_at[to.to] > tried_at[each]; };
        if (std::ranges::none_of(choices_[each].branches, is_news)) continue;
        tried_at[each] = clock;
        if (improve(visible, each)) improved_at[visible] = ++clock;
      }
    }
  }
  for (std::size_t node = 0; node < worth.size(); node += count) {
    solution.values.push_back(worth[node]);
  }
  return solution;
}

Course Subproblem::follow(const Solution& solution, SparseView nodes) const {
  const Index count = points();
  const Index cells = size_ * size_;
  // For each node on the way: its discounted chance, by first value and then present value.
  struct Frontier {
    std::vector<Index> nodes;
    std::vector<double> weights;

    double* at(Index node, Index width) {
      const auto place = static_cast<std::size_t>(std::ranges::find(nodes, node) - nodes.begin());
      if (place == nodes.size()) {
        nodes.push_back(node);
        weights.resize(nodes.size() * width);
      }
      return &weights[place * width];
    }
  };
  Frontier now;
  Frontier next;
  Frontier exits;
  std::vector<double> rewards(size_);

  const auto advance = [&](Index node, const Choice& choice, const double* weights) {
    for (Index cell = 0; cell < cells; ++cell) {
      rewards[cell / size_] += weights[cell] * choice.rewards[cell % size_];
    }
    for (const Branch& branch : choice.branches) {
      const bool alone = branch.weights.empty();
      double* to =
          next.at(branch.to * count + (alone ? node % count : branch.links[node % count]), cells);
      add_product(discount_ * branch.chance, weights, branch.weights, size_, to);
    }
  };

  for (const auto& [node, weight] : nodes) {
    for (Index value = 0; value < size_; ++value)
      now.at(node, cells)[value * size_ + value] = weight;
  }
  const double negligible = kNegligibleWeight * sum(nodes) / static_cast<double>(nodes.size());
  for (int step = 0; !now.nodes.empty(); ++step) {
    for (std::size_t place = 0; place < now.nodes.size(); ++place) {
      const Index node = now.nodes[place];
      const double* weights = &now.weights[place * cells];
      const double total = std::accumulate(weights, weights + cells, 0.0);
      if (solution.choices[node] != kNone && total > negligible && step < kLongestCourse) {
        advance(node, choices_[solution.choices[node]], weights);
      } else if (total > 0) {
        double* exit = exits.at(node / count, size_);
        for (Index cell = 0; cell < cells; ++cell) exit[cell / size_] += weights[cell];
      }
    }
    std::swap(now, next);
    next.nodes.clear();
    next.weights.clear();
  }
  return {std::move(rewards), std::move(exits.nodes), std::move(exits.weights)};
}

}  // namespace pinch
