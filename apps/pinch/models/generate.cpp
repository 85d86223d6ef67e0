#include <memory>
#include <utility>

#include "common/arguments.hpp"
#include "common/program.hpp"
#include "io/models/generators/generators.hpp"
#include "pinch/commands.hpp"
#include "pinch/model_file.hpp"
#include "pinch/models/output.hpp"

namespace pinch::app {
namespace {

Argument count(std::string names, std::int64_t& field, std::string help, double least = 1) {
  return {std::move(names), &field, std::move(help), "N", least, 1e9};
}

Argument seed(std::int64_t& field, std::string help) {
  return {"--seed", &field, std::move(help), "N", 0};
}

/// `generate` owns the options that the arguments point into.
Command generator(std::string name, std::string summary, std::vector<Argument> arguments,
                  std::function<void(const Destination&)> generate) {
  const auto output = std::make_shared<Destination>();
  return {std::move(name), std::move(summary),
          std::move(arguments) + output->arguments("-o,--output", {"pomdp", "pomdpx"}),
          [output, generate = std::move(generate)] {
            generate(*output);
            return kSuccess;
          }};
}

bool is_pomdpx(const Destination& output) { return output.model_format() == ModelFormat::kPomdpx; }

Command rock_sample() {
  struct Options {
    std::int64_t size = RockSampleOptions{}.size;
    std::int64_t rocks = RockSampleOptions{}.rocks;
    std::int64_t seed = 0;
  };
  const auto given = std::make_shared<Options>();
  return generator(
      "rocksample", "RockSample(n,k): a rover samples k rocks of unknown worth on an n by n grid",
      {count("size,--size", given->size, "n"), count("rocks,--rocks", given->rocks, "k"),
       seed(given->seed, "Places the rocks, where no layout is standard")},
      [given](const Destination& output) {
        const RockSampleOptions options{static_cast<Index>(given->size),
                                        static_cast<Index>(given->rocks),
                                        static_cast<std::uint64_t>(given->seed), is_pomdpx(output)};
        if (options.mixed) {
          return output.write([&](const Drain& drain) { write_rock_sample(options, drain); });
        }
        std::string factored;
        write_rock_sample(options, [&](std::string_view text) { factored += text; });
        output.write(parse_model(std::move(factored), "RockSample").model);
      });
}

Command tag() {
  return generator(
      "tag", "Tag: a robot hunts an opponent that flees, on 29 cells", {},
      [](const Destination& output) { output.write(Model(tag_model(is_pomdpx(output)))); });
}

Command t_maze() {
  const auto corridor = std::make_shared<std::int64_t>(5);
  return generator("tmaze", "T-maze(n): remember a sign along a corridor of n cells",
                   {count("length,--length", *corridor, "n", 0)},
                   [corridor](const Destination& output) {
                     output.write(Model(t_maze_model(static_cast<Index>(*corridor))));
                   });
}

Command grid() {
  const auto size = std::make_shared<std::int64_t>(5);
  return generator("grid", "Grid(n): an MDP, in which slippery moves cross an n by n grid",
                   {count("size,--size", *size, "n")}, [size](const Destination& output) {
                     output.write(Model(grid_model(static_cast<Index>(*size))));
                   });
}

Command random() {
  struct Options {
    std::int64_t states = RandomModelOptions{}.states;
    std::int64_t actions = RandomModelOptions{}.actions;
    std::int64_t observations = RandomModelOptions{}.observations;
    double density = RandomModelOptions{}.density;
    std::int64_t seed = 0;
  };
  const auto given = std::make_shared<Options>();
  return generator("random", "A seeded random model of a given size and sparsity",
                   {count("--states", given->states, "How many states"),
                    count("--actions", given->actions, "How many actions"),
                    count("--observations", given->observations, "How many observations"),
                    {"--density", &given->density,
                     "The share of each row of T and O that is not zero", "SHARE", 0, 1},
                    seed(given->seed, "The same seed gives the same model")},
                   [given](const Destination& output) {
                     output.write(Model(generate_random_model(
                         {static_cast<Index>(given->states), static_cast<Index>(given->actions),
                          static_cast<Index>(given->observations), given->density,
                          static_cast<std::uint64_t>(given->seed)})));
                   });
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Write a benchmark model of any size",
          .footer = "Example:\n  pinch generate rocksample 7 8 -o rocks.pomdpx",
          .subcommands = {rock_sample(), tag(), t_maze(), grid(), random()}};
}

}  // namespace pinch::app
