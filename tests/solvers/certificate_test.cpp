#include "pinch/certificate.hpp"

#include <cmath>
#include <functional>
#include <memory>

#include <gtest/gtest.h>

#include "pinch/solve.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

Model model_for(std::uint64_t seed) {
  return test::random_model(seed, {.states = static_cast<Index>(3 + seed % 7),
                                   .observations = 3,
                                   .discount = seed % 2 == 0 ? 0.9 : 0.99,
                                   .density = 0.15 + 0.1 * static_cast<double>(seed % 5),
                                   .visible_values = seed % 4 == 3 ? 3U : 1U});
}

Result certified(const Model& model, std::int64_t rounds, std::optional<Index> horizon = {},
                 std::shared_ptr<const Certificate> resume = {}) {
  return solve(model, find_method("pinch"),
               {.limits = {.iterations = rounds},
                .horizon = horizon,
                .certify = true,
                .resume = std::move(resume)});
}

TEST(Certificate, ProvesTheReportedBoundsAtAnyPointOfASearch) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = model_for(seed);
    const std::optional<Index> horizon =
        seed % 3 == 0 ? std::optional<Index>(1 + seed) : std::nullopt;
    const Result result = certified(model, static_cast<std::int64_t>(1 + seed), horizon);
    const Proven proven = verify(model, *result.certificate);
    const double slack = 0.005 * *result.bounds.gap() + 1e-9;
    EXPECT_GE(proven.lower, *result.bounds.lower - slack);
    EXPECT_LE(proven.upper, *result.bounds.upper + slack);
    EXPECT_LE(proven.lower, proven.upper);
  }
}

TEST(Certificate, ProvenBoundsEncloseTheBruteForceValue) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Model model = test::random_model(seed, {.discount = 1});
    const Proven proven = verify(model, *certified(model, 2, 4).certificate);
    const double value = test::brute_force_value(model, 4);
    EXPECT_LE(proven.lower, value + 1e-14);
    EXPECT_GE(proven.upper, value - 1e-14);
  }
}

TEST(Certificate, SurvivesAHugePenaltyBesideSmallRewards) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    ModelData data = model_for(2 * seed).data();
    data.rewards[1] = -1e15;
    const Model model(data);
    const Result result = certified(model, 15);
    const Proven proven = verify(model, *result.certificate);
    EXPECT_LE(proven.upper - proven.lower, 1.01 * *result.bounds.gap() + 1e-8);
  }
}

TEST(Certificate, AFalseValueWeightOrIndexIsRefuted) {
  const Model model = test::random_model(5, {.states = 6, .observations = 3, .discount = 0.9});
  const Certificate honest = *certified(model, 8).certificate;
  ASSERT_GT(honest.upper - honest.lower, 1e-4);
  const auto expect_refuted = [&](const std::function<void(Certificate&)>& forge) {
    Certificate forged = honest;
    forge(forged);
    EXPECT_THROW(verify(model, forged), Refuted);
  };
  expect_refuted([](Certificate& forged) { forged.lower = forged.upper; });
  expect_refuted([](Certificate& forged) { forged.upper = forged.lower; });
  expect_refuted(
      [](Certificate& forged) { forged.policy.stages[0].nodes.back().values[0] += 0.1; });
  expect_refuted([](Certificate& forged) { forged.corners[0] -= 1; });
  expect_refuted([](Certificate& forged) { forged.expansions.back().value -= 0.1; });
  expect_refuted([](Certificate& forged) { forged.expansions.back().value = NAN; });
  expect_refuted([](Certificate& forged) { forged.points[0].origin = {{0, 1}}; });
  expect_refuted([](Certificate& forged) { forged.policy.stages[0].nodes[0].links[0].node = 1e6; });
  for (const double factor : {0.5, 1.9}) {
    expect_refuted([&](Certificate& forged) {
      for (Certificate::Expansion& expansion : forged.expansions) {
        for (Certificate::Branch& branch : expansion.branches) {
          if (!branch.weights.empty()) branch.weights[0].value *= factor;
        }
      }
    });
  }
  EXPECT_THROW(
      verify(test::random_model(6, {.states = 6, .observations = 3, .discount = 0.9}), honest),
      Refuted);
}

TEST(Certificate, AResumedSearchStartsFromItsBoundsAndStaysProvable) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = model_for(seed);
    const std::optional<Index> horizon = seed % 3 == 0 ? std::optional<Index>(9) : std::nullopt;
    const Result first = certified(model, 8, horizon);
    const Result resumed =
        solve(model, find_method("pinch"),
              {.limits = {.gap = 1e9}, .horizon = horizon, .resume = first.certificate});
    EXPECT_GE(*resumed.bounds.lower, *first.bounds.lower - 1e-9);
    EXPECT_LE(*resumed.bounds.upper, *first.bounds.upper + 1e-9);

    const Result later = certified(model, 12, horizon, first.certificate);
    EXPECT_LE(*later.bounds.gap(), *first.bounds.gap() + 1e-9);
    EXPECT_NO_THROW(verify(model, *later.certificate));
  }
}

TEST(Certificate, AResumedSearchThatStopsAtOnceLosesNothing) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = model_for(seed);
    const Result first = certified(model, 20);
    for (const Limits& limits : {Limits{.seconds = 0}, Limits{.gap = 1e3}}) {
      const Result again = solve(model, find_method("pinch"),
                                 {.limits = limits, .certify = true, .resume = first.certificate});
      EXPECT_NO_THROW(verify(model, *again.certificate));
      EXPECT_LE(*again.bounds.gap(), 1.02 * *first.bounds.gap() + 1e-8);
    }
  }
}

}  // namespace
}  // namespace pinch
