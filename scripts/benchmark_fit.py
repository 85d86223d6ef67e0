#!/usr/bin/env python3
"""Times an iteration of `pinch fit` against the faster of hmmlearn's two implementations, from the
same start on the same log, and compares their log-likelihoods. Needs hmmlearn."""

import importlib
import json
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarking import make_parser, print_header, print_row, run

numpy: Any = importlib.import_module("numpy")
hmm: Any = importlib.import_module("hmmlearn.hmm")

SYMBOLS = 10


def random_hmm(states: int, seed: int, iterations: int = 1) -> Any:
    random = numpy.random.default_rng(seed)
    model = hmm.CategoricalHMM(states, n_features=SYMBOLS, n_iter=iterations, tol=-numpy.inf,
                               init_params="", implementation="scaling", random_state=seed)
    model.startprob_ = random.dirichlet(numpy.ones(states))
    model.transmat_ = (random.dirichlet(numpy.ones(states), states) + numpy.eye(states)) / 2
    model.emissionprob_ = random.dirichlet(numpy.ones(SYMBOLS), states)
    return model


def as_pomdp(model: Any) -> str:
    """A hidden Markov model observes its first state, so one more state leads into it."""
    def lines(rows: list[Any], end: str) -> str:
        return "".join(" ".join(repr(float(x)) for x in row) + end for row in rows)

    states = model.n_components
    transitions = lines([*model.transmat_, model.startprob_], " 0\n")
    emissions = lines([*model.emissionprob_, model.emissionprob_[0]], "\n")
    return (f"discount: 0.9\nstates: {states + 1}\nactions: 1\nobservations: {SYMBOLS}\n"
            f"start: {states}\nT: 0\n{transitions}O: 0\n{emissions}R: * : * : * : * 1\n")


def main() -> None:
    parser = make_parser(__doc__, repeats=3)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--iterations", type=int, default=4, help="of hmmlearn")
    options = parser.parse_args()

    def fit(folder: Path, iterations: int, threads: int) -> Any:
        output, _ = run([str(options.pinch), "fit", str(folder / "log.csv"), "--json", "--quiet",
                         "--model", str(folder / "start.pomdp"), "-o", str(folder / "out.pomdp"),
                         "--held-out", "0", "--tolerance", "0", "--threads", str(threads),
                         "--max-iterations", str(iterations)])
        return json.loads(output)

    def our_seconds(folder: Path, threads: int) -> float:
        """The set-up and the first scoring are charged to the iterations."""
        results = [fit(folder, 10, threads) for _ in range(options.repeats)]
        return float(min(each["fit_seconds"] / each["iterations"] for each in results))

    print_header(["States", "Episodes", "hmmlearn, ms", "1 thread, ms", "Ratio", "All threads, ms",
                  "Ratio", "Log-likelihoods differ by"])
    for states in (10, 100):
        symbols, _ = random_hmm(states, seed=1).sample(options.steps)
        for episodes in (1, 100):
            length = options.steps // episodes
            theirs = random_hmm(states, seed=2, iterations=options.iterations)
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                (folder / "start.pomdp").write_text(as_pomdp(theirs))
                rows = (f"{step // length},0,{seen}\n" for step, seen in enumerate(symbols[:, 0]))
                (folder / "log.csv").write_text("episode,action,observation\n" + "".join(rows))
                begun = time.perf_counter()
                theirs.fit(symbols, [length] * episodes)
                seconds = (time.perf_counter() - begun) / options.iterations
                trace = fit(folder, options.iterations, 0)["trace"]
                cells = [str(states), str(episodes), f"{1e3 * seconds:.1f}"]
                for ours in (our_seconds(folder, threads) for threads in (1, 0)):
                    cells += [f"{1e3 * ours:.2f}", f"{seconds / ours:.1f}"]
            error = max(abs(a / b - 1) for a, b in zip(trace, theirs.monitor_.history))
            print_row([*cells, f"{error:.0e}"])


if __name__ == "__main__":
    main()
