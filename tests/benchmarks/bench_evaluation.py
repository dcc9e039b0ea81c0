"""One split of `evaluate` for each family of methods, the report, and a CRF's live update."""

import time

from tests.benchmarks.datasets import folders, read_episodes
from tests.benchmarks.figure import Figure
from tests.trainer.simulated import office, planted
from trainer import evaluate, fit, predict
from trainer.evaluation.protocol import split_episodes
from trainer.evaluation.trials import SplitRun

FAMILIES = {
    "auto": ["auto"],
    "the three HMM methods": ["single-hmm", "hmm-tree-unpruned", "hmm-tree"],
    "the three CRF methods": ["single-crf", "crf-tree-unpruned", "crf-tree"],
    "the three trigram baselines": ["bayes-trigrams", "svm-trigrams", "tree-trigrams"],
}


def run(data):
    started = time.process_time()
    evaluation = evaluate(office(15, goals=5, people=1), jobs=1)
    yield Figure("evaluate: five tasks shown three times (simulated)", time.process_time() - started, "s")
    started = time.process_time()
    evaluation.html()
    yield Figure("its report", time.process_time() - started, "s")

    episodes = office(400, goals=20)
    model = fit(episodes, "single-crf", stream=False)
    started = time.process_time()
    updates = sum(map(len, predict(model, episodes)))
    yield Figure("CRF update, 20 goals (simulated)", 1e6 * (time.process_time() - started) / updates, "µs", "< 100")

    sets = {name: read_episodes(folder) for name, folder in folders(data).items()} or {"simulated": planted(400)}
    for name, episodes in sets.items():
        known, asked = ([episodes[index] for index in part] for part in split_episodes(episodes, seed=0))
        trial = SplitRun(known, asked, sorted({episode.goal for episode in episodes}), steps=10, seed=0)
        for family, methods in FAMILIES.items():
            started = time.process_time()
            trial.run(methods)
            yield Figure(f"one split of {name}: {family}", time.process_time() - started, "s")
