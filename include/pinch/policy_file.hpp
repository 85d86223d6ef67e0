// Reads and writes policies in every format that Pinch knows.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pinch/errors.hpp"
#include "pinch/model.hpp"
#include "pinch/policy.hpp"

namespace pinch {

enum class PolicyFormat {
  kAlpha,  ///< pomdp-solve's vectors, `.alpha`.
  kGraph,  ///< pomdp-solve's controller, `.pg`.
  kAppl,   ///< APPL's XML, `.policy`.
  kJson,   ///< Ours, `.json`.
};

/// Whether the format can express the policy: JSON always can, the others need alpha vectors, and
/// `.pg` links too.
bool can_hold(PolicyFormat format, const Policy& policy);

/// Writes atomically and at full precision. A `.policy` file states a horizon, and a discount that
/// is not the model file's. Throws an `OutputError`.
void write_policy(const std::filesystem::path& path, PolicyFormat format, const Policy& policy,
                  const Model& model, const std::string& model_name = "",
                  bool discount_overridden = false);

/// The horizon and discount that a policy was solved for.
struct Criterion {
  std::optional<Index> horizon;
  std::optional<double> discount;
};

struct PolicyFile {
  Policy policy;
  /// What the user should know although the file was accepted.
  std::vector<std::string> warnings;
  /// The file named was a `.pg`, so it is the controller that the user means.
  bool from_graph = false;
  /// The file's vectors had no actions, so the policy's are already a step of look-ahead onto them.
  bool looked_ahead = false;
  Criterion criterion;  ///< As far as the file states it.
};

/// What a policy is read for, which decides what is refused.
enum class PolicyUse {
  kPlay,                  ///< It must hold every step, and be made for the model's discount.
  kPlayAtChosenDiscount,  ///< The user chose the discount, so another only earns a warning.
  kInspect,               ///< The first decision is enough.
  kInspectAlone,          ///< Likewise, but the model has only its sizes.
};

/// Chooses the reader by content, and checks that the policy fits the model. An `.alpha` and a
/// `.pg` file side by side are read together. Throws an `InputError`, which is a
/// `DiscountError` if only the discount is wrong.
PolicyFile read_policy_file(const std::string& path, const Model& model,
                            PolicyUse use = PolicyUse::kPlay);

/// The same, without the warnings.
Policy read_policy(const std::string& path, const Model& model);

/// The vectors of a file of terminal values, which any `.alpha` file is.
std::vector<std::vector<double>> read_terminal_values(const std::string& path, const Model& model);

/// A file of beliefs, with one number per state for each.
std::vector<SparseVector> read_beliefs(const std::string& path, const Model& model);

}  // namespace pinch
