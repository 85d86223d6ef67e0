#include "io/policies/policy_file.hpp"

#include <filesystem>
#include <string>

#include <gtest/gtest.h>

#include "agents/models.hpp"
#include "controllers/policy_value.hpp"
#include "pinch/errors.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

constexpr std::array kFormats{PolicyFormat::kAlpha, PolicyFormat::kGraph, PolicyFormat::kAppl,
                              PolicyFormat::kJson};

class PolicyFiles : public testing::Test {
 protected:
  std::string save(const Policy& policy, const Model& model, PolicyFormat format,
                   const std::string& name = "m") const {
    const std::filesystem::path path = policy_path(folder / "p", format);
    write_policy(path, format, policy, model, name);
    return path;
  }

  PolicyFile read(const std::string& name, const std::string& text) const {
    return read_policy_file(folder.write(name, text), tiger);
  }

  /// The first line of the error, without the folder.
  template <typename Read>
  std::string refusal(const Read& attempt) const {
    try {
      attempt();
    } catch (const InputError& error) {
      const std::string message = error.what();
      return message.substr(0, message.find('\n')).substr(folder.path().string().size() + 1);
    }
    return "accepted";
  }

  void expect_refusal(const std::string& name, const std::string& text, const std::string& place,
                      const std::string& cause) const {
    const std::string message = refusal([&] { read(name, text); });
    EXPECT_TRUE(message.starts_with(name + ":" + place)) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }

  TempFolder folder;
  Model tiger = problem("tiger");
  Policy pair = stationary_policy(
      2, {{0, kWhole, {-1e-7, 1e21}, {{0, 1}, {1, 0}}}, {2, kWhole, {0.1, -0.0}, {{1, 1}}}});
};

TEST_F(PolicyFiles, HaveTheLayoutsThatClientsParse) {
  EXPECT_EQ(read_text(save(pair, tiger, PolicyFormat::kAlpha)),
            "0\n-0.0000001 1000000000000000000000 \n\n2\n0.1 0 \n\n");
  EXPECT_EQ(read_text(save(pair, tiger, PolicyFormat::kGraph)), "0 0  1 0 \n1 2  0 1 \n");
  const std::string xml = read_text(save(pair, tiger, PolicyFormat::kAppl, "a\"<&.pomdp"));
  EXPECT_NE(xml.find("model=\"a&quot;&lt;&amp;.pomdp\""), std::string::npos);
  EXPECT_TRUE(xml.starts_with("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Policy version="));
  EXPECT_NE(
      xml.find("\n<AlphaVector vectorLength=\"2\" numObsValue=\"1\" numVectors=\"2\">\n<Vector"),
      std::string::npos);
  EXPECT_TRUE(xml.ends_with("</Vector>\n</AlphaVector> </Policy>\n"));
  EXPECT_NE(xml.find("<Vector action=\"2\" obsValue=\"0\">0.1 0 </Vector>"), std::string::npos);
  write_stage_alpha(folder / "s", {.nodes = {pair.stages[0].nodes[1]}}, pair.blocks, 3);
  EXPECT_EQ(read_text(folder / "s"), "2\n0.100 0.000 \n\n");
}

TEST_F(PolicyFiles, KeepTheValueOfSolutionsWithBlocksRootsAndHorizons) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Model model =
        random_model(seed, {.states = 3, .visible_values = 1 + static_cast<Index>(seed % 3)});
    const Policy policy = solved(model, seed < 3 ? std::nullopt : std::optional<Index>(4)).policy;
    const double value = start_value(policy, model);
    for (const PolicyFormat format : kFormats) save(policy, model, format);
    for (const PolicyFormat format : kFormats) {
      const PolicyFile file =
          read_policy_file(policy_path(folder / "p", format), model, PolicyUse::kInspect);
      EXPECT_TRUE(file.warnings.empty()) << file.warnings[0];
      EXPECT_DOUBLE_EQ(start_value(file.policy, model), value);
      if (format == PolicyFormat::kAppl) continue;
      EXPECT_EQ(file.policy.stages.size(), policy.stages.size());
      EXPECT_GE(exact_return(model, file.policy), value - 1e-9);
    }
    EXPECT_EQ(read_policy(folder / "p.json", model), policy);
    std::filesystem::remove(folder / "p.alpha");
    EXPECT_GE(start_value(read_policy(folder / "p.pg", model), model), value - 1e-9);
  }
}

TEST_F(PolicyFiles, FindTheBlocksAgainInDenseVectors) {
  const Model model = problem("heaven-and-hell");
  const Policy policy = solved(model).policy;
  const Policy dense = read_policy(save(policy, model, PolicyFormat::kAlpha), model);
  std::size_t values = 0;
  for (const Node& node : dense.first_stage().nodes) values += node.values.size();
  EXPECT_LT(values, dense.first_stage().nodes.size() * model.states() / 2);
  EXPECT_EQ(start_value(dense, model), start_value(policy, model));
}

TEST_F(PolicyFiles, HoldOtherFormsInJsonOnly) {
  const StochasticController controller{
      {{{{0, 0.25, {{0, {{0, 1}}}}}, {2, 0.75, {{1, {{0, 1}}}}}}, {1.5, -2}}}};
  const ActionTable table{{Recall::kBits, 1}, {{{2, 0}, {1, 2, 3, 4, 5, 6}}}};
  const ActionTable suffixes{{Recall::kSuffix, 3}, {{{}, {1, 2, 3}}, {{1, 0, 1}, {4, 5, 6}}}};
  ActionTable predictive{{Recall::kPredictive, 2}, {{{1}, {1, 2, 3}}}};
  predictive.predictive.starts = {{1, 0.1}};
  predictive.predictive.operators = {{0, 1, {1, 2, 3, 0.4}}, {2, 0, {0, 0, -1, 1e-9}}};
  predictive.predictive.normalizer = {1, 0};
  predictive.predictive.mean = {1, 0.3};
  predictive.predictive.reach = 2.5;
  predictive.predictive.landmarks = {{1, 1}, {1, -1}};
  for (const Policy& policy : {policy_of_form(2, controller), policy_of_form(2, table),
                               policy_of_form(2, suffixes), policy_of_form(2, predictive)}) {
    EXPECT_EQ(read_policy(save(policy, tiger, PolicyFormat::kJson), tiger), policy);
    EXPECT_THROW(save(policy, tiger, PolicyFormat::kAlpha), OutputError);
  }
}

TEST_F(PolicyFiles, FromTheFirstVersionStayReadable) {
  const std::string path =
      folder.write("p.json", R"({"format":"pinch-policy","version":1,"kind":"vectors",
    "model":"m","objective":"reward","discount":0.5,"horizon":null,"states":2,"actions":3,
    "observations":2,"blocks":[[0],[1]],"stages":[{"outside":-9,"nodes":[
    {"action":1,"block":2,"links":[[1,0]],"values":[5]}]}]})");
  const PolicyFile file = read_policy_file(path, tiger, PolicyUse::kPlayAtChosenDiscount);
  EXPECT_EQ(start_value(file.policy, tiger), -2);
  ASSERT_EQ(file.warnings.size(), 1);
  EXPECT_NE(file.warnings[0].find("discount 0.5"), std::string::npos);
}

TEST_F(PolicyFiles, InJsonMayBeLaidOutAnewAndHoldUnknownKeys) {
  const std::string json = read_text(save(pair, tiger, PolicyFormat::kJson));
  std::string spaced;
  for (const char letter : json) {
    spaced += std::string_view("[]:,").find(letter) == std::string_view::npos
                  ? std::string{letter}
                  : std::string{' ', letter, '\n'};
  }
  EXPECT_EQ(read("a.json", spaced).policy, pair);
  EXPECT_EQ(read("b.json", R"({"links":[[1],{"values":[]},"values"],)" + json.substr(1)).policy,
            pair);
}

TEST_F(PolicyFiles, ReadAsEditorsAndPeersSaveThem) {
  const Policy clean = read("a.alpha", "0\n1 1 \n\n2\n-3 40 \n\n").policy;
  EXPECT_EQ(read("b.txt", "\xEF\xBB\xBF# mine\r\n0\r\n\t1.0  1e0\r\n2\r\n-3 +40").policy, clean);
  EXPECT_EQ(read("c.policy",
                 "<?xml version='1.0'?><Policy><AlphaVector vectorLength='2'>\n"
                 "<Vector action='0'>\n1\n1</Vector><!-- x --><SparseVector action='2'>"
                 "<Entry>1 40</Entry><Entry>0 -3</Entry></SparseVector></AlphaVector></Policy>")
                .policy,
            clean);
  const PolicyFile graph = read("d.pg", "0 0  0 0\n1 1  X -\n2 0 2 X\n");
  EXPECT_TRUE(graph.from_graph);
  EXPECT_FALSE(graph.policy.finite);
  EXPECT_NEAR(start_value(graph.policy, tiger), -20, 1e-6);
}

TEST_F(PolicyFiles, IgnoreASiblingThatDoesNotBelongAndSayWhy) {
  for (const auto& [graph, why] : {std::pair{"0 0 0 0\n", "1 node for 2 vectors"},
                                   {"0 0 0 0\n1 1 0 0\n", "actions"},
                                   {"0 0 0 0\n1 2 0 7\n", "no node 7"}}) {
    folder.write("p.pg", graph);
    const PolicyFile file = read("p.alpha", "0\n189 189\n\n2\n200 90\n");
    EXPECT_FALSE(is_controller(file.policy));
    ASSERT_EQ(file.warnings.size(), 1);
    EXPECT_NE(file.warnings[0].find(why), std::string::npos) << file.warnings[0];
  }
}

TEST_F(PolicyFiles, AreRefusedAtTheFault) {
  expect_refusal("p.alpha", "", "1:1", "empty");
  expect_refusal("p.alpha", "discount: 0.95", "1:1", "not a policy");
  expect_refusal("p.alpha", "0\n1 1 1 1 1\n", "2:1", "5 values, but the model has 2 states");
  expect_refusal("p.alpha", "0\n1 2\n\n3\n1 2\n", "4:1", "action 3");
  expect_refusal("p.alpha", "0\n1 2,5\n", "2:3", "decimal comma");
  expect_refusal("p.alpha", "0\n1 nan\n", "2:3", "NaN");
  expect_refusal("p.alpha", "0\n1 2\n\n1\n", "4:1", "ends before");
  expect_refusal("q.pg", "0 0 0 0 0\n", "1:1", "3 successors, but the model has 2 observations");
  expect_refusal("q.pg", "0 0 0 4\n", "1:7", "no node 4");
  expect_refusal("q.pg", "1 0 0 0\n", "1:1", "expected node 0");
  expect_refusal("p.policy", "<Policy>\n<AlphaVector vectorLength='3'/></Policy>",
                 "2:", "3 values");
  expect_refusal("p.policy", "<Policy><AlphaVector vectorLength='2'>\n<Vector action='0'>1",
                 "2:", "broken XML");

  const std::string json = read_text(save(pair, tiger, PolicyFormat::kJson));
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(json).replace(json.find(from), from.size(), to);
  };
  expect_refusal("p.json", with("\"version\":1", "\"version\":2"), "1:36", "later release");
  expect_refusal("p.json", with("open-left", "shout"), "4:21", "whose action 1 is 'open-left'");
  expect_refusal("p.json", with("[[1,1]]", "[[1,2]]"), "10:35", "a node, a whole number below 2");
  expect_refusal("p.json", with("[0.1,0]", "[0.1]"), "10:48", "2 values");
  expect_refusal("p.json", with("[0.1,0]", "[0.1,,0]"), "10:53", "expected a number");
  expect_refusal("p.json", with("[0.1,0]", "[0.1,\"0\"]"), "10:53", "expected a number");
  expect_refusal("p.json", with("[0.1,0]", "[0.1 0]"), "10:53", "a comma");
  expect_refusal("p.json", with("[[1,1]]", "[[1]]"), "10:32", "[observation, node]");
  expect_refusal("p.json", with("[[1,1]]", "[[1,1],null]"), "10:38", "[observation, node]");
  expect_refusal("p.json", with("[[1,1]]", "7"), "10:31", "expected a list");
  expect_refusal("p.json", json.substr(0, json.size() - 5), "10:", "broken JSON");
}

TEST_F(PolicyFiles, OfTerminalValuesAndBeliefsAreFreeInForm) {
  const std::vector<std::vector<double>> vectors{{1, 2}, {3, 4}};
  EXPECT_EQ(read_terminal_values(folder.write("t", "0\n1 2 \n\n-1 3\n4"), tiger), vectors);
  EXPECT_NE(refusal([&] {
              read_terminal_values(folder.write("t", "0\n1\n\n0\n2\n\n0\n3\n"), tiger);
            }).find("1 value,"),
            std::string::npos);
  const std::vector<SparseVector> beliefs{{{0, 0.25}, {1, 0.75}}, {{1, 1}}};
  EXPECT_EQ(read_beliefs(folder.write("b", ".25 .75\r\n0 1"), tiger), beliefs);
  EXPECT_TRUE(refusal([&] {
                read_beliefs(folder.write("b", "1 0\n.2 .3 .5"), tiger);
              }).starts_with("b:2:1"));
}

TEST_F(PolicyFiles, AppearWholeOrNotAtAll) {
  const std::filesystem::path path = folder.write("kept", "old");
  AtomicFile(path).write("new");
  require_writable(path);
  EXPECT_EQ(read_text(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);

  std::filesystem::create_symlink(path, folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(read_text(path), "new");
  EXPECT_THROW(require_writable(folder / "missing/file"), OutputError);
  EXPECT_THROW(require_writable(folder.path()), OutputError);
}

}  // namespace
}  // namespace pinch::test
