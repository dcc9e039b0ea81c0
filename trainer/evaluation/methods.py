"""The methods that an evaluation can compare."""

from collections.abc import Iterable
from typing import NamedTuple

from trainer.runtime.errors import TrainerError


class Method(NamedTuple):
    title: str
    family: str
    """Methods of one family share the work of a split."""
    variant: str = ""


BASELINES = "baselines"
_CLASSIFIERS = {"bayes": "Bayesian network", "svm": "SVM", "tree": "Decision tree"}
METHODS = {
    "auto": Method("Foretask (auto)", "auto"),
    "single-hmm": Method("Single HMM", "hmm", "single"),
    "hmm-tree-unpruned": Method("HMM tree, unpruned", "hmm", "unpruned"),
    "hmm-tree": Method("HMM tree, pruned", "hmm", "pruned"),
    "single-crf": Method("Single CRF", "crf", "single"),
    "crf-tree-unpruned": Method("CRF tree, unpruned", "crf", "unpruned"),
    "crf-tree": Method("CRF tree, pruned", "crf", "pruned"),
} | {
    f"{learner}-{features}": Method(f"{title}, {features}", BASELINES)
    for features in ("trigrams", "attributes")
    for learner, title in _CLASSIFIERS.items()
}
GROUPS = {
    family: [name for name, method in METHODS.items() if method.family == family]
    for family in ("hmm", "crf", BASELINES)
} | {
    # Every node of a CRF tree trains on the episodes of all goals, which is slow when there are many.
    "default": [name for name in METHODS if not name.startswith("crf-tree")],
    "all": list(METHODS),
}


def chosen_methods(names: str | Iterable[str]) -> list[str]:
    """Methods or groups of them, as a list or separated by commas; returned in the order of `METHODS`."""
    text = names if isinstance(names, str) else " ".join(map(str, names if isinstance(names, Iterable) else [names]))
    chosen = set()
    for name in text.replace(",", " ").lower().split() or [""]:
        if name not in METHODS and name not in GROUPS:
            raise TrainerError(
                f"There is no method '{name}'. Choose from {', '.join(METHODS)}, or the groups {', '.join(GROUPS)}."
            )
        chosen.update(GROUPS.get(name, [name]))
    return [name for name in METHODS if name in chosen]
