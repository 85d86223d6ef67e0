#include "pinch/models/output.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/program.hpp"
#include "io/text/atomic_file.hpp"
#include "io/text/words.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {

std::vector<Argument> Destination::arguments(std::string path_names,
                                             std::vector<std::string> formats) {
  formats_ = std::move(formats);
  return {{std::move(path_names), &path, "The file to write; - for standard output", "FILE"},
          one_of(formats_,
                 {"--to", &to, "The format, if the file's suffix does not name it", "FORMAT"})};
}

std::string Destination::format() const {
  if (!to.empty()) return to;
  const std::string suffix = std::filesystem::path(path).extension().string();
  if (path == "-" || is_keyword(suffix, ".mdp")) return formats_.front();
  if (is_keyword(suffix, ".h") && std::ranges::count(formats_, "c") > 0) return "c";
  for (const std::string& format : formats_) {
    if (is_keyword(suffix, '.' + format)) return format;
  }
  throw InputError(
      fmt::format("cannot tell the format of {}: end its name in one of .{}, or give --to", path,
                  joined(formats_, ", .")));
}

ModelFormat Destination::model_format() const {
  return format() == "pomdpx" ? ModelFormat::kPomdpx : ModelFormat::kPomdp;
}

void Destination::write(const std::function<void(const Drain&)>& produce) const {
  AtomicFile written(file());
  produce(written.drain());
  written.commit();
  log_step("wrote " + file());
}

void Destination::write(const Model& model) const {
  write([&](const Drain& drain) {
    std::ranges::for_each(write_model(model, model_format(), drain), note);
  });
}

}  // namespace pinch::app
