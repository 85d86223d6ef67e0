#include "common/load_model.hpp"

#include <fmt/format.h>

#include "common/program.hpp"

namespace pinch::app {

ModelInEitherForm load_either_form(const std::string& path, std::optional<double> discount,
                                   const std::string& property, const std::string& form) {
  const auto flatten = [&](const FlatSize& size) {
    if (form == "flat" && size.large()) {
      warn(
          fmt::format("this needs the flat model, which has {:.10g} states and takes about {:.3g} "
                      "GB; 'pinch simulate' and 'pinch query' with an --agent do without it",
                      size.states, size.bytes() / 1e9));
    }
    return form.empty() ? !size.large() : form == "flat";
  };
  ModelInEitherForm either =
      read_either_form(path, flatten, {.discount = discount, .property = property});
  for (const std::string& warning : either.warnings) warn(warning);
  if (!either.flat) {
    log_step(fmt::format("read {} in factored form", path));
    return either;
  }
  if (form == "factored") throw InputError("only a POMDPX file has a factored form");
  const Model& model = either.flat->model;
  log_step(fmt::format("read {}: {} states, {} actions, {} observations", path, model.states(),
                       model.actions(), model.observations()));
  return either;
}

ModelFile load_model(const std::string& path, std::optional<double> discount,
                     const std::string& property) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it is in the form that was asked for.
  return *load_either_form(path, discount, property, "flat").flat;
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
