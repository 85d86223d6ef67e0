// Certificates on disk: a few lines of text, then the numbers in binary. See docs/certificates.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "certificate/certificate.hpp"

namespace pinch {

/// Writes atomically. Throws an `OutputError`.
void write_certificate(const std::filesystem::path& path, const Certificate& certificate,
                       const Model& model, bool discount_overridden);

/// The discount that took the place of the model's own, if one did. Throws an `InputError` if the
/// file is no certificate.
std::optional<double> overriding_discount(const std::string& path);

/// Throws `Refuted` if it was made for another model or has been changed since. It is not verified.
Certificate read_certificate(const std::string& path, const Model& model);

}  // namespace pinch
