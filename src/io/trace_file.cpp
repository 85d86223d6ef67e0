#include "io/trace_file.hpp"

#include <string>
#include <utility>

#include <fmt/core.h>

#include "io/words.hpp"
#include "model/errors.hpp"

namespace pinch {

TraceFile::TraceFile(std::filesystem::path path, const Model& model)
    : path_(std::move(path)), model_(&model) {}

void TraceFile::open() {
  file_.open(path_);
  file_ << "seconds,iteration,lower,upper,gap,vectors,beliefs\n" << std::flush;
  if (!file_) close();
}

void TraceFile::add(const Progress& progress) {
  if (!file_.is_open()) open();
  const Bounds own = progress.bounds.in_own_units(*model_);
  file_ << fmt::format("{:.6f},{},{},{},{},{},{}\n", progress.seconds, progress.iteration,
                       exact_or(own.lower, ""), exact_or(own.upper, ""), exact_or(own.gap(), ""),
                       progress.vectors, progress.beliefs)
        << std::flush;
}

void TraceFile::close() {
  file_.close();
  if (!file_) throw OutputError(fmt::format("cannot write {}", path_.string()));
}

}  // namespace pinch
