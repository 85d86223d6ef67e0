#include "pinch/solving/checkpoint.hpp"

#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "common/program.hpp"
#include "common/stale_files.hpp"
#include "pinch/certificate.hpp"
#include "pinch/errors.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch::app {

std::shared_ptr<const Certificate> read_verified(const std::string& path, const Model& model,
                                                 const Request& request) {
  const auto certificate = std::make_shared<Certificate>(read_certificate(path, model));
  const Policy& policy = certificate->policy;
  if ((policy.finite ? policy.stages.size() : 0) != request.horizon.value_or(0)) {
    throw Refuted("it was made for another horizon");
  }
  if (certificate->terminal_values != first_terminal_values(with_ending_of(model, request))) {
    throw Refuted("it was made for other terminal values");
  }
  verify(model, *certificate);
  log_step("verified " + path);
  return certificate;
}

Checkpoint::Checkpoint(std::string path, const Model& model, bool discount_overridden)
    : path_(std::move(path)), model_(&model), discount_overridden_(discount_overridden) {}

std::shared_ptr<const Certificate> Checkpoint::find_earlier(
    const Request& request, std::shared_ptr<const Certificate> resumed) {
  std::shared_ptr<const Certificate> earlier = std::move(resumed);
  try {
    if (!earlier && std::filesystem::is_regular_file(path_)) {
      earlier = read_verified(path_, *model_, request);
    }
  } catch (const Refuted& reason) {
    log_step(fmt::format("{} is of no use here: {}", path_, reason.what()));
  } catch (const InputError& error) {
    log_step(error.what());
  }
  if (earlier) saved_gap_ = earlier->upper - earlier->lower;
  return earlier;
}

bool Checkpoint::save(const Certificate& certificate) {
  const double gap = certificate.upper - certificate.lower;
  if (saved_gap_ && *saved_gap_ < gap) return false;
  // Whatever is there may be hours of work at another discount or horizon.
  if (!saved_gap_) set_aside(path_);
  write_certificate(path_, certificate, *model_, discount_overridden_);
  saved_gap_ = gap;
  log_step("wrote " + path_);
  return true;
}

}  // namespace pinch::app
