#include "common/load_model.hpp"

#include <fmt/format.h>

#include "common/program.hpp"

namespace pinch::app {

ModelFile load_model(const std::string& path, std::optional<double> discount,
                     const std::string& property) {
  ModelFile file = read_model(path, {.discount = discount, .property = property});
  for (const std::string& warning : file.warnings) warn(warning);
  log_step(fmt::format("read {}: {} states, {} actions, {} observations", path, file.model.states(),
                       file.model.actions(), file.model.observations()));
  return file;
}

PolicyFile load_policy(const std::string& path, const Model& model, PolicyUse use) {
  return load_policy(read_source(path), model, use);
}

PolicyFile load_policy(const Source& source, const Model& model, PolicyUse use) {
  try {
    PolicyFile file = read_policy_file(source, model, use);
    for (const std::string& warning : file.warnings) warn(warning);
    log_step("read " + source.name());
    return file;
  } catch (const DiscountError& error) {
    throw InputError(std::string(error.what()) + "; give --discount to say which one you mean");
  }
}

std::string output_prefix(const std::string& given, const std::string& model_path,
                          const std::string& tag) {
  if (!given.empty() && !given.ends_with('/')) return given;
  std::filesystem::path model = model_path;
  if (model.extension() == ".gz") model = model.stem();
  return given + (model == "-" ? "stdin" : model.stem().string()) + tag;
}

}  // namespace pinch::app
