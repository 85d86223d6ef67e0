#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/json_text.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "pinch/certificate.hpp"
#include "pinch/commands.hpp"
#include "pinch/solving/display.hpp"

namespace pinch::app {
namespace {

struct VerifyOptions {
  std::string model;
  std::string certificate;
  std::string property;
  bool json = false;
};

void print(const nlohmann::ordered_json& object) { fmt::print("{}", json_text(object)); }

int run(const VerifyOptions& options) {
  const ModelFile file =
      load_model(options.model, overriding_discount(options.certificate), options.property);
  const Model& model = file.model;
  try {
    const Certificate certificate = read_certificate(options.certificate, model);
    const auto [lower, upper] = verify(model, certificate);
    const Bounds own = Bounds{lower, upper}.in_own_units(model);
    std::optional<std::size_t> horizon;
    if (certificate.policy.finite) horizon = certificate.policy.stages.size();
    if (options.json) {
      print({{"verified", true},
             {"discount", model.discount()},
             {"horizon", or_null(horizon)},
             {"terminal_values", certificate.terminal_values},
             {"lower", *own.lower},
             {"upper", *own.upper},
             {"gap", *own.gap()}});
    } else {
      const bool own_ending = certificate.terminal_values == model.data().terminal_values;
      fmt::print("verified at discount {}{}{}\n{}", model.discount(),
                 horizon ? fmt::format(" and horizon {}", *horizon) : "",
                 own_ending ? "" : ", with the terminal values in the certificate",
                 bound_lines(file, {lower, upper}));
    }
    return kSuccess;
  } catch (const Refuted& reason) {
    if (options.json) {
      print({{"verified", false}, {"reason", reason.what()}});
    } else {
      fmt::print("{} fails: {}\n", options.certificate, reason.what());
    }
    return kCheckFailed;
  }
}

}  // namespace

Command verify_command() {
  const auto options = std::make_shared<VerifyOptions>();
  return {.name = "verify",
          .summary = "Prove the bounds in a certificate again, without the solver",
          .arguments = {model_argument(options->model),
                        required({"CERTIFICATE", &options->certificate,
                                  "From solve --format certificate"}),
                        property_argument(options->property), json_argument(options->json)},
          .run = [options] { return run(*options); }};
}

}  // namespace pinch::app
