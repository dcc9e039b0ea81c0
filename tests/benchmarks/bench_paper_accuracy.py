"""The tables of docs/methods/evaluation.md: what `foretask evaluate --methods all` finds on its two data sets."""

from tests.benchmarks.datasets import folders, read_episodes
from tests.benchmarks.figure import Figure
from tests.trainer.simulated import planted
from trainer import evaluate

SETS = ("paper-simulated", "treetest")  # CRF trees would take hours on sets with many goals and actions.


def run(data):
    sets = {name: read_episodes(folder) for name, folder in folders(data).items() if name in SETS}
    for name, episodes in (sets or {"simulated": planted(60)}).items():
        evaluation = evaluate(episodes, "all")
        for method, answers in evaluation.pooled.items():
            yield Figure(f"{name}, {method}: accuracy", evaluation.scores[method].accuracy, "")
            for number, goal in enumerate(evaluation.goals if name == SETS[0] else ()):
                yield Figure(f"{name}, {method}: accuracy on {goal}", answers.of_goal(number).accuracy().value, "")
        for pair in evaluation.comparisons:
            yield Figure(f"{name}, {pair.method} against {pair.other}: Wilcoxon's p", pair.p, "")
