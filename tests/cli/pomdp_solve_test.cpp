// The readers here are as strict as the strictest client of pomdp-solve, and share no code with
// ours.
#include <algorithm>
#include <cmath>
#include <csignal>
#include <iomanip>
#include <numeric>
#include <regex>
#include <sstream>
#include <thread>

#include <gtest/gtest.h>

#include "support/process.hpp"

namespace pinch::test {
namespace {

using Words = std::vector<std::string>;
using Values = std::vector<double>;

/// Every piece must end in the separator.
Words pieces(const std::string& text, char separator) {
  EXPECT_TRUE(text.ends_with(separator)) << text;
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

std::size_t whole_number(const std::string& word) {
  EXPECT_EQ(word.find_first_not_of("0123456789"), std::string::npos) << word;
  return std::stoul(word);
}

Values fixed_numbers(const std::string& line) {
  Values values;
  for (const std::string& word : pieces(line, ' ')) {
    EXPECT_EQ(word.find_first_not_of("-0123456789."), std::string::npos) << word;
    EXPECT_EQ(word.size() - word.find('.'), 26) << word;
    values.push_back(std::stod(word));
  }
  return values;
}

struct Solution {
  double value(const Values& belief) const {
    double best = -1e300;
    for (const Values& vector : vectors) {
      best = std::max(best, std::inner_product(belief.begin(), belief.end(), vector.begin(), 0.0));
    }
    return best;
  }

  std::vector<Values> vectors;
  std::vector<std::size_t> actions;
  std::vector<std::vector<std::size_t>> successors;
};

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

class PomdpSolve : public testing::Test {
 protected:
  PomdpSolve() { folder_.write("tiger.POMDP", read_text(project_file("problems/tiger.pomdp"))); }

  static Words command(const std::string& line) { return pieces("pomdp-solve " + line + ' ', ' '); }
  Outcome run(const std::string& line) { return run_program(command(line), folder_); }

  Solution solve(const std::string& flags, const std::string& model = "tiger.POMDP") {
    const Outcome outcome = run("-pomdp " + model + " -o out" + (flags.empty() ? "" : " ") + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(has(outcome.out, "Solution found.  See file:\n\tout.alpha\n\tout.pg\n"));
    return read("out");
  }

  Solution solve_case(const std::string& name, const std::string& flags = "") {
    folder_.write("case.pomdp", read_text(project_file("tests/cases/" + name + ".pomdp")));
    return solve(flags, "case.pomdp");
  }

  Solution read(const std::string& prefix, const std::string& epoch = "") const {
    Solution solution;
    const std::string graph = read_text(folder_ / (prefix + ".pg" + epoch));
    const Words lines = pieces(read_text(folder_ / (prefix + ".alpha" + epoch)), '\n');
    for (std::size_t line = 0; line < lines.size(); line += 3) {
      solution.actions.push_back(whole_number(lines[line]));
      solution.vectors.push_back(fixed_numbers(lines.at(line + 1)));
      EXPECT_EQ(lines.at(line + 2), "");
    }
    EXPECT_TRUE(std::ranges::is_sorted(solution.vectors));
    for (const std::string& line : pieces(graph, '\n')) {
      const Words words = pieces(line, ' ');
      EXPECT_EQ(whole_number(words.at(0)), solution.successors.size());
      EXPECT_EQ(whole_number(words.at(1)), solution.actions.at(solution.successors.size()));
      EXPECT_EQ(words.at(2), "");
      std::transform(words.begin() + 3, words.end(),
                     std::back_inserter(solution.successors.emplace_back()), whole_number);
    }
    EXPECT_EQ(solution.successors.size(), solution.vectors.size());
    return solution;
  }

  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  TempFolder folder_;
};

/// The most by which a vector of tiger differs from the backup of the rows that it links to.
double backup_error(const Solution& now, const Solution& later) {
  double error = 0;
  for (std::size_t node = 0; node < now.vectors.size(); ++node) {
    const Values& left = later.vectors.at(now.successors[node].at(0));
    const Values& right = later.vectors.at(now.successors[node].at(1));
    for (std::size_t state = 0; state < 2; ++state) {
      const double heard_left = state == 0 ? 0.85 : 0.15;
      const double listening =
          -1 + 0.95 * (heard_left * left[state] + (1 - heard_left) * right[state]);
      const double opening = (now.actions[node] == 1 + state ? -100 : 10) +
                             0.95 * (left[0] + left[1] + right[0] + right[1]) / 4;
      error = std::max(error, std::abs(now.vectors[node][state] -
                                       (now.actions[node] == 0 ? listening : opening)));
    }
  }
  return error;
}

const Values kEven{0.5, 0.5};
constexpr double kTigerValue = 19.371368;

TEST_F(PomdpSolve, SolvesTigerToAClosedGraphUnderTheDefaultName) {
  const Outcome outcome = run("-pomdp tiger.POMDP");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(has(outcome.out, "\nEpoch: 2...5 vectors in "));
  const Solution solution = read("tiger-0");
  EXPECT_EQ(solution.vectors.size(), 9);
  EXPECT_NEAR(solution.value(kEven), kTigerValue, 1e-6);
  EXPECT_LT(backup_error(solution, solution), 1e-8);
}

TEST_F(PomdpSolve, EveryMethodAndCriterionAgrees) {
  for (const char* flags : {"-method enum", "-method twopass", "-method witness", "-method linsup",
                            "-inc_prune normal -dom_check true", "-inc_prune restricted_region"}) {
    const Solution solution = solve(std::string(flags) + " -horizon 10");
    EXPECT_EQ(solution.vectors.size(), 27) << flags;
    EXPECT_NEAR(solution.value(kEven), 6.693, 5e-4) << flags;
  }
  const double weak = solve("-discount 0.75").value(kEven);
  EXPECT_NEAR(solve("-discount 0.75 -stop_criteria bellman").value(kEven), weak, 1e-8);
  EXPECT_NEAR(solve("-discount 0.75 -stop_criteria exact").value(kEven), weak, 1e-8);
  EXPECT_LT(solve("-horizon 10 -q_purge epsilon_prune -prune_epsilon 0.5").vectors.size(), 27);
}

TEST_F(PomdpSolve, ClosesTheGraphOfAnUnconvergedRun) {
  for (const char* flags : {"-stop_delta 1", "-horizon 100", "-horizon 4"}) {
    const Solution solution = solve(flags);
    for (const auto& successors : solution.successors) {
      EXPECT_LT(std::ranges::max(successors), solution.vectors.size()) << flags;
    }
  }
}

TEST_F(PomdpSolve, SavesEveryEpochLinkedToTheOneBefore) {
  const Outcome outcome = run("-pomdp tiger.POMDP -horizon 19 -save_all true -save_penultimate");
  EXPECT_TRUE(has(outcome.out, "Epoch: 19"));
  EXPECT_FALSE(has(outcome.out, "Epoch: 20"));
  Solution later{.vectors = {{0, 0}}};
  for (int epoch = 1; epoch <= 19; ++epoch) {
    const Solution now = read("tiger-0", std::to_string(epoch));
    EXPECT_LT(backup_error(now, later), 1e-12);
    later = now;
  }
  EXPECT_EQ(read("tiger-0").successors, later.successors);
  EXPECT_EQ(read_text(folder_ / "tiger-0.prev.alpha"), read_text(folder_ / "tiger-0.alpha18"));
}

// R takes the last pair of files for a closed graph if there are fewer than it asked for.
TEST_F(PomdpSolve, EndsALongHorizonEarlyWithAClosedGraph) {
  solve("-horizon 1e+05 -discount 0.75 -save_all true");
  int last = 1;
  while (exists("out.alpha" + std::to_string(last + 1))) ++last;
  EXPECT_EQ(last, 80);  // As pomdp-solve 5.5 does.
  EXPECT_EQ(read("out", std::to_string(last)).successors, read("out").successors);
}

// R hands each epoch's vectors to the next run with seven decimals.
TEST_F(PomdpSolve, ChainedEpochsMatchOneRun) {
  const Solution whole = solve("-discount 1 -horizon 10 -method enum");
  Solution chained = solve("-discount 1 -horizon 1 -method enum");
  for (int epoch = 2; epoch <= 10; ++epoch) {
    std::ostringstream rounded;
    rounded << std::fixed << std::setprecision(7);
    for (const Values& vector : chained.vectors) {
      rounded << "0\n" << vector[0] << ' ' << vector[1] << "\n\n";
    }
    folder_.write("terminal", rounded.str());
    chained = solve("-discount 1 -horizon 1 -method enum -terminal_values terminal");
  }
  EXPECT_NEAR(chained.value(kEven), whole.value(kEven), 1e-6);
  EXPECT_EQ(chained.actions, whole.actions);
}

TEST_F(PomdpSolve, GridFindsTigersFiveNodes) {
  const Solution solution = solve("-method grid -fg_save true");
  EXPECT_EQ(solution.vectors.size(), 5);
  EXPECT_NEAR(solution.value(kEven), kTigerValue, 1e-6);
  EXPECT_LT(backup_error(solution, solution), 1e-8);
  const Words beliefs = pieces(read_text(folder_ / "out.belief"), '\n');
  EXPECT_EQ(fixed_numbers(beliefs.at(0)), kEven);
  EXPECT_NEAR(fixed_numbers(beliefs.at(1)).at(0), 0.85, 1e-12);
}

TEST_F(PomdpSolve, GridValuesAreRightForAHorizon) {
  EXPECT_NEAR(solve("-method grid -horizon 3 -discount 0.75").value(kEven), 0.905, 1e-9);
}

TEST_F(PomdpSolve, GridTakesEachKindOfBeliefs) {
  const auto points = [&](const std::string& flags) {
    solve("-method grid -fg_save true " + flags);
    return pieces(read_text(folder_ / "out.belief"), '\n').size();
  };
  EXPECT_EQ(points("-fg_type simplex"), 2);
  EXPECT_EQ(points("-fg_type pairwise"), 3);
  EXPECT_EQ(points("-fg_type search -fg_points 4"), 4);
  EXPECT_EQ(points("-fg_epsilon 0.01"), 9);
  folder_.write("even.grid", "0 1\n0.25 0.75\n0.5 0.5\n0.75 0.25\n1 0");
  EXPECT_EQ(points("-fg_type file -grid_filename even.grid"), 5);
  EXPECT_GT(read("out").value(kEven), 0);
  EXPECT_LT(read("out").value(kEven), kTigerValue + 1e-6);
}

TEST_F(PomdpSolve, SolvesModelsThatTripTheOriginal) {
  EXPECT_NEAR(solve_case("costs").value(kEven), -172.058103476, 1e-6);
  EXPECT_NEAR(solve_case("scale_1e-9").value(kEven), 2.79418965236e-08, 1e-14);
  EXPECT_NEAR(solve_case("forbidden_action").value(kEven), 27.9418965236, 1e-6);
  EXPECT_NEAR(solve_case("discount_0").value(kEven), -1, 1e-12);
  EXPECT_NEAR(solve_case("discount_1_goal").value({0.5, 0.5, 0}), -5, 1e-6);
  EXPECT_EQ(solve_case("one_observation").successors.at(0).size(), 1);
  EXPECT_EQ(solve_case("no_reward_lines").value({1}), 0);
}

TEST_F(PomdpSolve, ReadsOptionsFromAFileAndWritesItsReportToOne) {
  const std::string prefix(200, 'p');
  folder_.write("options", "# The command line wins.\r\nhorizon = 5\r\n\r\npomdp=tiger.POMDP\r\n");
  const Outcome outcome = run("-f options -horizon 2 -stdout report -o " + prefix);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(has(read_text(folder_ / "report"), "Solution found"));
  EXPECT_EQ(read(prefix).vectors.size(), 5);
}

TEST_F(PomdpSolve, ListsItsOptionsAsTheOriginalDoes) {
  const Outcome outcome = run("-h");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "\n\t-stdout <string>\n"));
  EXPECT_TRUE(has(outcome.out, "\n\t-max_soln_size <double>\n"));
}

TEST_F(PomdpSolve, PenaltiesThatOnlyForbidChangeNothing) {
  const std::string model = read_text(project_file("tests/faults/forbidden-1e8.pomdp"));
  const double value = std::pow(0.95, 3) / (1 - std::pow(0.95, 4));
  for (const std::string size : {"", "e-6", "e7", "e80"}) {
    folder_.write("case.pomdp", std::regex_replace(model, std::regex("00000\\.0"), "00000" + size));
    for (const char* flags : {"", "-method witness -stop_criteria bellman", "-method grid"}) {
      EXPECT_NEAR(solve(flags, "case.pomdp").value({1, 0, 0, 0}), value, 1e-6) << size << flags;
    }
  }
}

TEST_F(PomdpSolve, ZerosInAMatrixOfRewardsCount) {
  folder_.write("case.pomdp", read_text(project_file("tests/faults/zero_in_matrix.pomdp")));
  EXPECT_NEAR(solve("", "case.pomdp").value({0.5, 0.5}), 20, 1e-6);
}

TEST_F(PomdpSolve, RefusesWhatItCannotDo) {
  struct Refusal {
    std::string flags;
    int status;
    std::string cause;
  };
  for (const auto& [flags, status, cause] :
       std::vector<Refusal>{{"-horizn 3", 1, "unknown option -horizn"},
                            {"-horizon 3 -horizon 4", 1, "twice"},
                            {"-horizon 2.5", 1, "whole number"},
                            {"-discount -0.5", 1, "from 0 to 1"},
                            {"-method mcgs", 1, "must be one of"},
                            {"-method grid -fg_type file", 1, "-grid_filename"},
                            {"stray", 1, "stray"},
                            {"-discount 1", 255, "give a horizon"},
                            {"-terminal_values missing", 255, "missing"},
                            {"-o missing/out", 3, "missing/out"}}) {
    const Outcome outcome = run("-pomdp tiger.POMDP " + flags);
    EXPECT_EQ(outcome.status, status) << flags;
    EXPECT_TRUE(has(outcome.err, cause)) << outcome.err;
  }
  EXPECT_EQ(run("-pomdp missing.pomdp").status, 255);
  EXPECT_FALSE(exists("tiger-0.alpha"));
}

// At this discount the iteration would take years.
const std::string kEndless = "-pomdp tiger.POMDP -discount 0.99999999999";

TEST_F(PomdpSolve, StopsAtTheTimeLimit) {
  EXPECT_EQ(run(kEndless + " -time_limit 0.3").status, 0);
  EXPECT_GE(read("tiger-0").vectors.size(), 3);

  const Outcome outcome = run(kEndless + " -time_limit 0.3 -horizon 1e9");
  EXPECT_EQ(outcome.status, 4);
  EXPECT_FALSE(has(outcome.out, "Solution found"));
}

TEST_F(PomdpSolve, SavesItsWorkWhenInterrupted) {
  Process process(command(kEndless + " -save_all true -time_limit 60"), folder_.path());
  for (int wait = 0; wait < 10'000 && !exists("tiger-0.pg2"); ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  process.send(SIGINT);
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(has(outcome.err, "interrupted"));
  EXPECT_GE(read("tiger-0").vectors.size(), 5);
}

}  // namespace
}  // namespace pinch::test
