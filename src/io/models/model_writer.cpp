#include "io/models/model_writer.hpp"

#include "io/models/pomdp/writer.hpp"
#include "io/models/pomdpx/writer.hpp"

namespace pinch {

std::vector<std::string> write_model(const Model& model, ModelFormat format, const Drain& drain) {
  TextSink sink(drain);
  std::vector<std::string> notes =
      format == ModelFormat::kPomdp ? pomdp::write(model, sink) : pomdpx::write(model, sink);
  sink.flush();
  return notes;
}

}  // namespace pinch
