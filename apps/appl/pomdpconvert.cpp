#include <algorithm>

#include <fmt/format.h>

#include "appl/options.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "pinch/model_file.hpp"

namespace pinch::app::appl {
namespace {

std::string converted_path(const Options& options) { return options.model + 'x'; }

void pomdpconvert(const Options& options) {
  fmt::print("input file   : {}\n", options.model);
  const Model model = load_model(options.model).model;
  std::ranges::for_each(write_model(converted_path(options), ModelFormat::kPomdpx, model), note);
}

}  // namespace
}  // namespace pinch::app::appl

int main(int argc, char** argv) {
  using namespace pinch::app::appl;
  return run({"pomdpconvert",
              "Writes MODEL.pomdp again as MODEL.pomdpx.",
              {},
              pomdpconvert,
              converted_path},
             argc, argv);
}
