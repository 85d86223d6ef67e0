// A POMDPX model that is sampled from its own tables, and never multiplied out.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/generative_model.hpp"
#include "pinch/model_file.hpp"

namespace pinch {

/// How large a factored model is once it is multiplied out.
struct FlatSize {
  double states = 0;
  double actions = 0;
  double observations = 0;
  double probabilities = 0;  ///< Estimated from a sample of the rows.

  double bytes() const { return 16 * (states * actions + probabilities); }
  /// Whether flattening takes more than a few seconds.
  bool large() const { return bytes() > 5e8; }
};

struct FactoredVariable {
  std::string name;
  Names values;
  bool visible = false;  ///< Whether it is a state variable that the agent sees.
};

struct FactoredTables;

/// A state packs the state variables, and an observation the visible ones and the sensors.
class FactoredModel final : public GenerativeModel {
 public:
  explicit FactoredModel(std::shared_ptr<const FactoredTables> tables);

  const FactoredTables& tables() const { return *tables_; }
  /// The visible ones come first.
  const std::vector<FactoredVariable>& state_variables() const;
  const std::vector<FactoredVariable>& sensors() const;
  FlatSize flat_size() const;
  /// Whether the visible variables tell when an episode is `over`.
  bool ends_visibly() const;

  Index value(WordsView state, Index variable) const;
  /// Names are those of the flat model.
  std::string state_name(WordsView state) const;
  std::string observation_name(WordsView observation) const;
  /// Takes a name or a flat index. Throws an `InputError` that says how one is made up.
  std::vector<Word> find_observation(std::string_view word) const;
  /// The first observation if the visible variables start with this flat index, which may be left
  /// out where the start is certain of them. Throws an `InputError` otherwise.
  std::vector<Word> find_first_observation(std::optional<std::uint64_t> visible) const;

  void draw_start(Words state, Random& random) const override;
  /// Throws an `InputError` if it meets a row that the file lacks.
  double step(Words state, Index action, Words observation, Random& random) const override;
  bool over(WordsView state) const override;
  bool allowed(WordsView state, Index action) const override;
  std::optional<double> likelihood(Index action, WordsView reached,
                                   WordsView observation) const override;
  void first_observation(WordsView state, Words observation) const override;
  void reconcile(Words state, WordsView observation) const override;

 private:
  /// The values of one variable that it never leaves, and where nothing is earned.
  struct Sinks {
    Index variable;
    std::vector<bool> values;
  };

  std::shared_ptr<const FactoredTables> tables_;
  std::vector<Sinks> sinks_;
};

/// Holds one of the two forms.
struct ModelInEitherForm {
  std::optional<ModelFile> flat;
  std::shared_ptr<const FactoredModel> factored;
  std::vector<std::string> warnings;
};

/// Decides whether a POMDPX file is multiplied out.
using FlattenIf = std::function<bool(const FlatSize&)>;

/// As `read_model`, but a POMDPX file may stay factored. Other formats are always flat.
ModelInEitherForm read_either_form(const std::string& path, const FlattenIf& flatten,
                                   const ReadOptions& options = {});

/// Throws an `InputError` unless the file is POMDPX.
std::shared_ptr<const FactoredModel> read_factored_model(const std::string& path,
                                                         const ReadOptions& options = {});

}  // namespace pinch
