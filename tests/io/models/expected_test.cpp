// Models with known answers: our own faulty ones, and the public ones where they are present.
#include <algorithm>
#include <cctype>
#include <cmath>

#include <gtest/gtest.h>

#include "io/models/generators/generators.hpp"
#include "io/models/reading.hpp"
#include "model/belief.hpp"
#include "pinch/solve.hpp"
#include "support/paths.hpp"

namespace pinch::test {
namespace {

TEST(Cases, ErrorsNameTheirLine) {
  int refused = 0;
  for (const Row& row : read_table(project_file("tests/cases/expected.tsv"))) {
    const std::string text = read_text(project_file("tests/cases/" + row.at("file")));
    std::string message = refusal(text);
    if (row.at("outcome") != "error") {
      EXPECT_EQ(message, "accepted");
      continue;
    }
    // Whether a discount of one is an error is for a solver to say.
    if (holds(row.at("file"), "discount_1")) message = parse_model(text, "m").at_discount("");
    EXPECT_TRUE(message.starts_with("m:" + row.at("value_or_line") + ":"))
        << row.at("file") << message;
    ++refused;
  }
  EXPECT_EQ(refused, 16);
}

double best_reward(const Model& model, SparseView belief) {
  double best = -kInfinity;
  for (Index action = 0; action < model.actions(); ++action) {
    best = std::max(best, dot(belief, model.rewards(action)));
  }
  return best;
}

double two_step_value(const Model& model) {
  BeliefUpdater updater(model);
  double best = -kInfinity;
  for (Index action = 0; action < model.actions(); ++action) {
    double value = dot(model.start(), model.rewards(action));
    for (const Successor& next : updater.successors(model.start(), action)) {
      value += model.discount() * next.probability * best_reward(model, next.belief);
    }
    best = std::max(best, value);
  }
  return model.in_own_units(best);
}

double upper_bound_by(std::string_view method, const Model& model) {
  return solve(model, find_method(method), {}).bounds.upper.value_or(kInfinity);
}

double informed_bound(const Model& model) {
  return model.in_own_units(upper_bound_by("fib", model));
}

/// The words of a refusal that name the cause in a row's note.
std::string cause_in(const std::string& note) {
  if (note.starts_with("unknown keyword") || note.starts_with("misspelt keyword")) {
    return "unknown keyword '" + note.substr(note.rfind(' ') + 1) + "'";
  }
  if (note.ends_with(" rows are missing")) return "missing " + note.substr(0, 1) + " row";
  if (holds(note, "sums to")) return note.substr(note.find("sums to"));
  if (holds(note, "too short")) return "too few numbers";
  if (holds(note, "rows sum to 0")) return "sums to 0.2";
  for (const char* words : {"decimal comma", "wrong length"}) {
    if (holds(note, words)) return words;
  }
  return note;
}

std::vector<Row> public_rows() {
  std::vector<Row> rows = read_table(public_model("expected.tsv"));
  // Too slow under the sanitizers; the command-line tests read them.
  std::erase_if(rows,
                [](Row& row) { return std::strtol(row["states"].c_str(), nullptr, 10) > 10'000; });
  if (rows.empty()) rows.push_back({{"file", "absent"}});
  return rows;
}

class PublicModel : public testing::TestWithParam<Row> {
 protected:
  static std::string cell(const std::string& column) {
    return GetParam().contains(column) ? GetParam().at(column) : "";
  }
  static void expect_cell(const std::string& column, const std::function<double()>& value,
                          double tolerance) {
    if (cell(column).empty()) return;
    const double expected = std::stod(cell(column));
    EXPECT_NEAR(value(), expected, tolerance * (1 + std::abs(expected))) << column;
  }
};

TEST_P(PublicModel, ComesOutAsListed) {
  const std::string path = public_model(cell("file"));
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "the public models are missing";
  if (cell("outcome") != "accept") {
    const std::string message = refusal(read_text(path));
    EXPECT_TRUE(holds(message, cell("outcome") == "refuse" ? cause_in(cell("note")) : ": error: "))
        << message;
    return;
  }
  const bool bounded = !cell("lower").empty();
  const Model model =
      read_model(path, {.discount = bounded ? std::nullopt : std::optional(0.9)}).model;
  expect_cell(
      "states", [&] { return model.states(); }, 0);
  expect_cell(
      "actions", [&] { return model.actions(); }, 0);
  expect_cell(
      "observations", [&] { return model.observations(); }, 0);
  expect_cell(
      "horizon_2", [&] { return two_step_value(model); }, 1e-9);
  expect_cell(
      "fib", [&] { return informed_bound(model); }, 1e-6);
  if (!bounded) return;
  const Bounds ours = solve(model, find_method("auto"), {.limits = {.iterations = 10}}).bounds;
  const double rounding = 1e-5 * std::abs(std::stod(cell("upper")));
  EXPECT_LE(ours.lower.value_or(kInfinity), std::stod(cell("upper")) + rounding);
  EXPECT_GE(ours.upper.value_or(-kInfinity), std::stod(cell("lower")) - rounding);
}

INSTANTIATE_TEST_SUITE_P(Listed, PublicModel, testing::ValuesIn(public_rows()),
                         [](const auto& each) {
                           std::string name = each.param.at("file");
                           std::ranges::replace_if(
                               name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
                           return name;
                         });

TEST(Generators, AgreeWithThePublishedModels) {
  if (!std::filesystem::exists(public_model("expected.tsv"))) {
    GTEST_SKIP() << "the public models are missing";
  }
  const auto rock_sample = [](Index size, Index rocks) {
    std::string text;
    write_rock_sample({size, rocks}, [&](std::string_view piece) { text += piece; });
    return parsed(text);
  };
  const std::vector<std::pair<std::string, ModelData>> pairs{
      {"classic/RockSample_4_4.pomdp", rock_sample(4, 4)},
      {"classic/RockSample_5_5.pomdp", rock_sample(5, 5)},

      {"pomdpx/appl-tagavoid.pomdpx", tag_model(true)},
      {"wild/lambda-tmaze5.pomdp", t_maze_model(5)}};
  for (const auto& [file, data] : pairs) {
    EXPECT_NEAR(informed_bound(Model(data)), informed_bound(read_model(public_model(file)).model),
                1e-4)
        << file;
  }
}

}  // namespace
}  // namespace pinch::test
