// Our LP beside Clp, each loading and solving the same problems from scratch.
#include <benchmark/benchmark.h>

#include "kernels/packing_lp.hpp"
#include "support/packing_problem.hpp"

namespace pinch {
namespace {

using test::PackingKind;
using test::PackingProblem;

double our_optimum(const PackingProblem& problem) {
  static PackingLp lp;
  lp.reset(problem.capacity);
  for (std::size_t index = 0; index < problem.columns.size(); ++index) {
    lp.add_column(problem.columns[index], problem.costs[index]);
  }
  lp.solve(1e-10);
  return lp.objective();
}

/// Pruning has few rows and interpolation many. Problems take turns, or branches would be learnt.
template <typename Solver>
void solve_problems(benchmark::State& state, Solver solver) {
  const auto rows = static_cast<std::size_t>(state.range(0));
  const PackingKind kind = rows < 30 ? PackingKind::kGame : PackingKind::kInterpolation;
  std::vector<PackingProblem> problems;
  problems.reserve(4096 / rows);
  for (std::uint64_t seed = 0; seed < 4096 / rows; ++seed) {
    problems.push_back(test::random_packing_problem(seed, kind, rows, 2 * std::min(rows, 32UL)));
  }
  std::size_t turn = 0;
  while (state.KeepRunning()) benchmark::DoNotOptimize(solver(problems[turn++ % problems.size()]));
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  for (const int rows : {2, 7, 15, 30, 100, 250}) benchmark->Arg(rows);
  benchmark->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(solve_problems, pinch, our_optimum)->Apply(sizes);
BENCHMARK_CAPTURE(solve_problems, clp, test::clp_optimum)->Apply(sizes);

}  // namespace
}  // namespace pinch
