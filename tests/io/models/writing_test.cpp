// The writers, the generators, and the corpus of the fuzzers that use the writers.
#include <filesystem>

#include <gtest/gtest.h>

#include "fuzz/policy_target.hpp"
#include "io/models/generators/generators.hpp"
#include "io/models/mixed_names.hpp"
#include "io/models/reading.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

ModelData reread(const ModelData& data, ModelFormat format) {
  return parsed(model_text(Model(data), format));
}

Names numbered(const std::string& prefix, Index count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (Index index = 0; index < count; ++index) names.push_back(prefix + std::to_string(index));
  return Names(std::move(names));
}

ModelData varied_model(std::uint64_t seed) {
  Random random(seed);
  ModelData data = random_model_data(seed, {.states = 1 + random.below(70),
                                            .actions = 1 + random.below(3),
                                            .observations = 1 + random.below(5),
                                            .discount = random.uniform(),
                                            .density = seed % 2 == 0 ? 0.02 : 0.5});
  for (double& reward : data.rewards) reward *= std::pow(10.0, 30 * random.uniform() - 15);
  return data;
}

TEST(ModelWriter, PomdpGivesBackExactlyTheSameModel) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    ModelData data = varied_model(seed);
    if (seed % 3 == 0) data.objective = Objective::kCost;
    if (seed % 4 == 0) data.states = numbered("état.", data.states.size());
    EXPECT_TRUE(reread(data, ModelFormat::kPomdp) == data) << seed;
  }
}

TEST(ModelWriter, PomdpxGivesBackExactlyTheSameModel) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    ModelData data = varied_model(seed);
    data.states = numbered("<&\"", data.states.size());
    data.actions = numbered("a", data.actions.size());
    data.observations = numbered("o", data.observations.size());
    EXPECT_TRUE(reread(data, ModelFormat::kPomdpx) == data) << seed;
  }
}

TEST(ModelWriter, PomdpxKeepsTheVisiblePart) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Model model = random_model(seed, {.states = 3, .actions = 2, .visible_values = 3});
    const Model again(reread(model.data(), ModelFormat::kPomdpx));
    EXPECT_EQ(again.data().visible_values, 3);
    EXPECT_NEAR(brute_force_value(again, 3), brute_force_value(model, 3), 1e-12) << seed;
  }
  const ModelData door =
      read_model(project_file("tests/fuzz/corpus/pomdpx/tables.pomdpx")).model.data();
  EXPECT_TRUE(reread(door, ModelFormat::kPomdpx) == door);
  EXPECT_EQ(split_names(Model(door)).signals[1], "yes");
}

TEST(ModelWriter, AnMdpStaysFullyObservedInBothFormats) {
  const ModelData mdp = parsed("discount: 0.5 states: a b actions: go T: go uniform R: go : a 3");
  EXPECT_TRUE(reread(mdp, ModelFormat::kPomdp) == mdp);
  EXPECT_TRUE(reread(mdp, ModelFormat::kPomdpx) == mdp);
}

TEST(ModelWriter, RefusesToHideWhatTheAgentSeesAtTheStart) {
  EXPECT_THROW(model_text(Model(tag_model(true)), ModelFormat::kPomdp), InputError);
}

TEST(ModelWriter, SaysWhatItPutsAnotherWay) {
  ModelData data = random_model_data(1, {.states = 3});
  data.states = Names({"-", "(0,1)", "c"});
  data.objective = Objective::kCost;
  const auto notes = [&](ModelFormat format) {
    return write_model(Model(data), format, [](std::string_view) {}).size();
  };
  EXPECT_EQ(notes(ModelFormat::kPomdp), 1);
  EXPECT_EQ(notes(ModelFormat::kPomdpx), 2);
  EXPECT_EQ(reread(data, ModelFormat::kPomdp).rewards, data.rewards);
  EXPECT_EQ(reread(data, ModelFormat::kPomdpx).rewards, data.rewards);
}

TEST(Generators, RandomModelsHaveTheirShapeAndFollowTheSeed) {
  const RandomModelOptions options{
      .states = 50, .actions = 2, .observations = 4, .density = 0.1, .seed = 7};
  const ModelData data = generate_random_model(options);
  require_sound(Model(data));
  EXPECT_EQ(data.transitions.nonzeros(), 100 * 5);
  EXPECT_EQ(data.emissions.nonzeros(), 100);
  EXPECT_TRUE(generate_random_model(options) == data);
  EXPECT_FALSE(generate_random_model({.seed = 1}) == generate_random_model({.seed = 2}));
  EXPECT_THROW(generate_random_model({.states = 1'000'000}), InputError);
}

TEST(Generators, TagDiffersBetweenItsFormsOnlyInWhatIsSeen) {
  const ModelData flat = tag_model(false);
  require_sound(Model(flat));
  EXPECT_EQ(flat.observations.size(), 30);
  EXPECT_TRUE(flat.transitions == tag_model(true).transitions);
}

TEST(Generators, TMazePaysThoseWhoReadTheSign) {
  // A step to read the sign, two to the junction and one to turn; a guess saves the first.
  const Model maze(t_maze_model(1));
  require_sound(maze);
  EXPECT_NEAR(brute_force_value(maze, 4), 4 * 0.9 * 0.9 * 0.9, 1e-12);
  EXPECT_NEAR(brute_force_value(maze, 3), (4 - 0.1) / 2 * 0.9 * 0.9, 1e-12);
}

TEST(Generators, RockSamplePlacesRocksBySeedAndRefusesTheImpossible) {
  const auto text = [](const RockSampleOptions& options) {
    std::string all;
    write_rock_sample(options, [&](std::string_view piece) { all += piece; });
    return all;
  };
  const Model model(parsed(text({.size = 3, .rocks = 2})));
  require_sound(model);
  EXPECT_EQ(model.states(), 10 * 4);
  EXPECT_EQ(model.data().visible_values, 10);
  EXPECT_NE(text({.size = 6, .rocks = 3, .seed = 1}), text({.size = 6, .rocks = 3, .seed = 2}));
  EXPECT_THROW(text({.size = 2, .rocks = 5}), InputError);
  EXPECT_THROW(text({.size = 20, .rocks = 241}), InputError);
}

TEST(FuzzCorpus, ModelsAreSoundOrRefused) {
  for (const std::string format : {"pomdp", "pomdpx"}) {
    for (const auto& file :
         std::filesystem::directory_iterator(project_file("tests/fuzz/corpus/" + format))) {
      const std::string text = read_text(file.path());
      EXPECT_EQ(try_model(text), !file.path().filename().string().starts_with("bad-"))
          << file.path();
      for (std::size_t cut = 0; cut < text.size(); cut += 7) {
        EXPECT_NO_THROW(try_model(text.substr(0, cut)));
      }
    }
  }
}

TEST(FuzzCorpus, PoliciesFitOrAreRefused) {
  const TempFolder folder;
  for (const auto& file :
       std::filesystem::directory_iterator(project_file("tests/fuzz/corpus/policy"))) {
    EXPECT_EQ(try_policy(file.path()), !file.path().filename().string().starts_with("bad-"))
        << file.path();
    const std::string text = read_text(file.path());
    for (std::size_t cut = 0; cut < text.size(); cut += 7) {
      EXPECT_NO_THROW(try_policy(folder.write("cut", text.substr(0, cut))));
    }
  }
}

}  // namespace
}  // namespace pinch::test
