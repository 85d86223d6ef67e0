#include "pinch/episode_log.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include "pinch/model_file.hpp"
#include "support/paths.hpp"

namespace pinch::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Step = EpisodeLog::Step;

class LogFiles : public testing::Test {
 protected:
  EpisodeLog read(const std::string& text, const Model* model) const {
    return read_log(folder.write("log.csv", text), {model});
  }

  void expect_refusal(const std::string& text, const std::string& message) const {
    EXPECT_THAT([&] { read(text, &tiger); }, ThrowsMessage<InputError>(HasSubstr(message))) << text;
  }

  TempFolder folder;
  Model tiger = read_model(project_file("problems/tiger.pomdp")).model;
};

TEST_F(LogFiles, ReadAlikeHoweverTheyWereSaved) {
  for (const char* text : {
           "episode,action,observation,reward\n1,listen,hear-right,-1\n1,open-left,hear-left,10.5\n"
           "2,listen,hear-left,-1\n",
           "\xEF\xBB\xBF\"Reward\";Observation;ACTION;Episode\r\n-1;1;0;a\r\n;;;\r\n10,5;0;1;a\r\n"
           "\r\n\u22121;0.0;0;b",
           "A \"title, with a quote\n\nepisode\tnote\taction\tobservation\treward\t\r"
           "7\t\"two\nlines, \"\"quoted\"\"\"\tlisten\t hear-right \t-1\t\r7\t\t1\t0\t10,5\r"
           "8\t5\" pipe\t0\t0\t-1e0\r",
           // Episodes that run side by side.
           "episode, action, observation, reward\nx, 0, 1, -1\ny, 0, 0, -1\nx, \"1\", 0, 10.5\n",
           // Two logs that were joined.
           "episode,step,action,observation,reward\n0,0,0,1,-1\n0,1,1,0,10.5\n"
           "episode,step,action,observation,reward\n0,0,0,0,-1\n",
       }) {
    SCOPED_TRACE(text);
    const EpisodeLog log = read(text, &tiger);
    EXPECT_THAT(log.steps, ElementsAre(Step{0, 1}, Step{1, 0}, Step{0, 0}));
    EXPECT_THAT(log.ends, ElementsAre(2, 3));
    EXPECT_THAT(log.rewards, ElementsAre(-1, 10.5, -1));
  }
}

// Rows of 19 bytes end at every place in the reader's chunks.
TEST_F(LogFiles, KeepCountOfLinesAcrossChunksAndThroughGzip) {
  constexpr std::uint32_t kRows = 270'000;
  std::string text = "episode,action,observation,note\r\n";
  for (std::uint32_t row = 0; row < kRows; ++row) text += "1,0,1,\"a\r\nbcdefg\"\r\n";
  gzFile file = gzopen((folder / "log.gz").c_str(), "wb1");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  const EpisodeLog log = read_log(folder / "log.gz", {&tiger});
  EXPECT_THAT(log.ends, ElementsAre(kRows));
  EXPECT_EQ(log.lines.back(), 2 * kRows);
  EXPECT_TRUE(log.rewards.empty());
  expect_refusal(read_text(folder / "log.gz").substr(0, 2000), "damaged or cut short");
}

TEST_F(LogFiles, DeclareNamesThatAModelFileCanHold) {
  const std::string text =
      "episode,action,observation\n1,wait,404\n1,open (left),20\n1,wait,20.0\n";
  const EpisodeLog log = read(text, nullptr);
  EXPECT_EQ(log.actions, Names({"open__left_", "wait"}));
  EXPECT_EQ(log.observations, Names({"20", "404"}));
  EXPECT_THAT(log.steps, ElementsAre(Step{1, 1}, Step{0, 0}, Step{1, 0}));
  const Model model = parse_model(
                          "discount: 0.9 states: 1 actions: open__left_ wait observations: 20 404 "
                          "T: * identity O: * uniform R: * : * : * : * 1",
                          "m")
                          .model;
  EXPECT_EQ(read(text, &model).steps, log.steps);
  EXPECT_THROW(read(text + "1,wait,1\n", &model), InputError);

  const EpisodeLog numbered = read("episode,action,observation\n1,5,1\n1,5,0\n", nullptr);
  EXPECT_EQ(numbered.actions[0], "_5");
  EXPECT_EQ(numbered.observations, Names(2));
  EXPECT_EQ(read("episode,action,observation\n1,Go,x\n1,go,x\n", nullptr).warnings.size(), 1);
  EXPECT_THROW(read("episode,action,observation\n1,a b,x\n1,a_b,x\n", nullptr), InputError);
}

TEST_F(LogFiles, SayWhereAndWhyTheyAreRefused) {
  expect_refusal("title\nrun,action,observation\n1,0,0\n",
                 "csv:2:1: error: there is no column 'episode'");
  expect_refusal("", "the header must name");
  expect_refusal("episode,action,Action,observation\n1,0,0,0\n", "two columns are called 'action'");
  expect_refusal(
      "\xFF\xFE"
      "e",
      "UTF-16");
  expect_refusal("episode,step,action,observation\n1,2,0,0\n1,1,0,0\n",
                 ":3:3: error: step 1 follows");
  for (const auto& [rows, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "no rows"},
           {"\n1,lissen,0,1\n", ":3:3: error: the model has no action 'lissen'; did you mean"},
           {"1,0,2,1\n", "numbered from 0 to 1"},
           {"1,0\n", "no observation"},
           {",0,0,1\n", "no episode"},
           {"1,0,0,\n1,0,0,2\n", ":2:1: error: this row has no reward"},
           {"1,0,0,nan\n", "NaN"},
           {"1,0,0,1,5\n", "5 cells and the header 4"},
           {"1,0,0,\"1,500\"\n", "decimals or thousands"},
           {"1,0,0,\"1,5\"\n1,0,0,1.500\n", "both points and commas"},
           {"1,0,\"0,1\n1,0,0,1\n", ":2:5: error: this quote is never closed"},
           {"1,\"0\"x,0,1\n", "text follows the quote"}}) {
    expect_refusal("episode,action,observation,reward\n" + rows, message);
  }
}

}  // namespace
}  // namespace pinch::test
