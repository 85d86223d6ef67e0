// What the tests of `batch`, `compare` and `report` share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch::test::workflow {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// Pays this much at every step, and so is worth twice as much.
inline std::string paying(int reward) {
  return "discount: 0.5\nstates: 2\nactions: 1\nobservations: 1\nT: * identity\nO: * uniform\nR: * "
         ": * : * : * " +
         std::to_string(reward) + '\n';
}

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Starts with three good models and a broken one in `models`.
class Workflow : public testing::Test {
 protected:
  Workflow() {
    folder_.write("models/a.pomdp", paying(1));
    folder_.write("models/deep/a.pomdp", paying(2));
    folder_.write("models/B.POMDP", paying(3));
    folder_.write("models/broken.pomdp", "discount: much\n");
    folder_.write("models/notes.txt", "not a model");
  }

  Outcome pinch(Words words) {
    words.insert(words.begin(), "pinch");
    return run_program(words, folder_);
  }
  /// Runs a line of bash, in which `$PINCH` is the program.
  Outcome shell(const std::string& line) {
    return run_program(
        {"/usr/bin/env", "PINCH=" + built_program("pinch").string(), "bash", "-c", line}, folder_);
  }
  std::string text(const std::string& name) const { return read_text(folder_ / name); }
  Json results(const std::string& folder) const {
    return Json::parse(text(folder + "/summary.json"))["results"];
  }

  TempFolder folder_;
  const std::string tiger_ = project_file("problems/tiger.pomdp");
};

}  // namespace pinch::test::workflow
