#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/policies/policy_file.hpp"
#include "pinch/c_header.hpp"
#include "pinch/commands.hpp"
#include "pinch/models/output.hpp"

namespace pinch::app {
namespace {

struct ConvertOptions {
  std::string input;
  Destination output;
  std::string model;
  std::optional<double> discount;
  std::string property;
};

void require_same_meaning(const Policy& policy, PolicyFormat format) {
  if (!can_hold(format, policy)) {
    throw InputError(policy.has_vectors()
                         ? "cannot write this policy as .pg: its vectors have no successors"
                         : "this policy is not made of alpha vectors, so only .json can hold it");
  }
  const bool vectors_only = format == PolicyFormat::kAlpha || format == PolicyFormat::kAppl;
  if (vectors_only && policy.stages.size() > 1) {
    throw InputError(
        fmt::format("cannot convert a policy for {} steps to a format that holds one set of "
                    "vectors, which would lose all but its first decision; use .json or .pg",
                    policy.stages.size()));
  }
}

[[noreturn]] void refuse_without_model(const ConvertOptions& options) {
  const Source source = read_source(options.input);
  try {
    parse_model(std::string(source.text()), source.name(), {.property = options.property});
  } catch (const InputError&) {
    throw InputError("to convert a policy, name its model with --model");
  }
  const std::string format = options.output.format();
  throw InputError(
      fmt::format("{0} is a model, and .{1} is a format for policies; write it as .pomdp or "
                  ".pomdpx, or make a policy with pinch solve{2}",
                  source.name(), format, format == "c" ? "" : " --format " + format));
}

void convert_policy(const ConvertOptions& options, PolicyFormat format) {
  if (options.model.empty()) refuse_without_model(options);
  const ModelFile file = load_model(options.model, options.discount, options.property);
  const Policy policy = load_policy(options.input, file.model, to_play(options.discount)).policy;
  require_same_meaning(policy, format);
  write_policy(options.output.file(), format, policy, file.model, options.model,
               options.discount.has_value());
  log_step("wrote " + options.output.file());
}

/// The functions are named after the file, or after the model on standard output.
void write_c(const ConvertOptions& options) {
  if (options.model.empty()) refuse_without_model(options);
  const ModelFile file = load_model(options.model, options.discount, options.property);
  const auto policy = std::make_shared<const Policy>(
      load_policy(options.input, file.model, to_play(options.discount)).policy);
  const std::string& path = options.output.path;
  const std::string name = output_prefix("", path == "-" ? options.model : path);
  options.output.write([&](const Drain& drain) { drain(c_header(file.model, policy, name)); });
}

int convert(const ConvertOptions& options) {
  require_distinct({options.output.file()}, {options.input, options.model});
  if (const std::optional<PolicyFormat> format = policy_format(options.output.format())) {
    convert_policy(options, *format);
  } else if (options.output.format() == "c") {
    write_c(options);
  } else if (options.model.empty()) {
    options.output.write(load_model(options.input, options.discount, options.property).model);
  } else {
    throw InputError("--model is for converting a policy, to .alpha, .pg, .policy, .json or C");
  }
  return kSuccess;
}

}  // namespace

Command convert_command() {
  const auto options = std::make_shared<ConvertOptions>();
  Command command{
      .name = "convert",
      .summary = "Write a model or a policy in another format",
      .arguments = {required({"input", &options->input,
                              "A model or a policy, in any format; - for standard input", "FILE"}),
                    {"--model", &options->model, "The model that a policy is for", "MODEL"},
                    discount_argument(options->discount),
                    property_argument(options->property)},
      .run = [options] { return convert(*options); },
      .footer =
          "Examples:\n  pinch convert tiger.pomdp tiger.pomdpx\n"
          "  pinch convert tiger.alpha tiger.policy --model tiger.pomdp\n"
          "  pinch convert tiger.pg tiger.h --model tiger.pomdp --to c"};
  std::vector<std::string> formats{"pomdp", "pomdpx"};
  formats.insert(formats.end(), kPolicyFormatNames.begin(), kPolicyFormatNames.end());
  formats.emplace_back("c");
  command.arguments = command.arguments + options->output.arguments("output,-o,--output", formats);
  return command;
}

}  // namespace pinch::app
