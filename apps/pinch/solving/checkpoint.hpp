// The certificate file of a solve, which holds the best one yet made for its problem.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "pinch/certificate.hpp"
#include "pinch/request.hpp"

namespace pinch::app {

/// Throws `Refuted` unless it is a valid certificate of this model, for the request's horizon and
/// terminal values. Its values become part of the promised bounds, so they are not taken on trust.
std::shared_ptr<const Certificate> read_verified(const std::string& path, const Model& model,
                                                 const Request& request);

class Checkpoint {
 public:
  Checkpoint(std::string path, const Model& model, bool discount_overridden);

  const std::string& path() const { return path_; }

  /// Returns what an earlier run has left for the same problem, if anything; `resumed` is used if
  /// it is from this file. Only a certificate that is at least as good will replace it.
  std::shared_ptr<const Certificate> find_earlier(const Request& request,
                                                  std::shared_ptr<const Certificate> resumed = {});

  /// Returns false if the file holds a better one. Throws an `OutputError`.
  bool save(const Certificate& certificate);

 private:
  std::string path_;
  const Model* model_;
  bool discount_overridden_;
  std::optional<double> saved_gap_;
};

}  // namespace pinch::app
