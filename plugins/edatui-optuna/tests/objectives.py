"""Plain Optuna objectives whose minimum is 0. As a script, compares the sampler with TPE."""

import math
import statistics

import optuna
from edatui_optuna import EdatuiSampler

optuna.logging.set_verbosity(optuna.logging.ERROR)


def bowl(trial):
    return (trial.suggest_float("x", -10, 10) - 2.137) ** 2 + (
        trial.suggest_int("y", -9, 9) + 3
    ) ** 2


def network(trial):
    loss = abs(math.log10(trial.suggest_float("rate", 1e-6, 1, log=True)) + 3)
    if trial.suggest_categorical("method", ["adam", "sgd", None]) == "sgd":
        loss += abs(trial.suggest_float("momentum", 0, 1, step=0.05) - 0.9)
    else:
        loss += 0.7
    layers = trial.suggest_int("layers", 1, 3)
    units = [trial.suggest_int(f"units {i}", 4, 256, log=True) for i in range(layers)]
    return loss + abs(layers - 2) + sum(abs(math.log2(count) - 5) for count in units) / 4


def dependent(trial):
    high = trial.suggest_float("high", 1, 10)
    return (high - 7) ** 2 + (trial.suggest_float("low", 0, high) - 3) ** 2


def branin(trial):
    x, y = trial.suggest_float("x", -5, 10), trial.suggest_float("y", 0, 15)
    valley = y - 5.1 / (4 * math.pi**2) * x**2 + 5 / math.pi * x - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * (math.cos(x) + 1)


def sphere(trial):
    return sum((trial.suggest_float(f"x{i}", -5, 5) - 0.713 * i + 2) ** 2 for i in range(6))


def pruned(trial):
    value = sphere(trial)
    for step in range(4):
        trial.report(value + 5 / (step + 1), step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return value


def medians(objective, sampler, seeds, counts):
    """Of the best value after each count of trials."""
    bests = []
    for seed in range(seeds):
        study = optuna.create_study(sampler=sampler(seed=seed))
        bests.append([])
        for count in counts:
            study.optimize(objective, count - len(study.trials))
            bests[-1].append(study.best_value)
    return [statistics.median(column) for column in zip(*bests, strict=True)]


if __name__ == "__main__":
    print("| Objective | 50 trials: edatui | TPE | 200 trials: edatui | TPE |")
    print("|---|---|---|---|---|")
    for objective in bowl, branin, sphere, pruned, network, dependent:
        samplers = EdatuiSampler, optuna.samplers.TPESampler
        found = [medians(objective, sampler, 11, (50, 200)) for sampler in samplers]
        cells = [f"{value:.2g}" for pair in zip(*found, strict=True) for value in pair]
        print(f"| `{objective.__name__}` | {' | '.join(cells)} |")
