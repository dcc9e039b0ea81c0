"""The tables of docs/methods/behaviour.md: the paper's two, and tracking on line beside hmmlearn and LightGBM."""

import logging
from collections import defaultdict

import numpy as np
from hmmlearn.hmm import GaussianHMM
from scipy.linalg import block_diag
from scipy.signal import lfilter
from scipy.special import softmax
from scipy.stats import norm
from sklearn.preprocessing import StandardScaler

from assistant.engine.behaviour.frames_file import read_frames_file
from tests.benchmarks.datasets import folders, held_out_people
from tests.benchmarks.figure import Figure
from tests.benchmarks.goal_alternatives import boosted_trees
from tests.trainer.behaviour.simulated import simulate
from trainer.behaviour.evaluation import (
    accuracy,
    count_changes,
    count_confusions,
    credit_for,
    evaluate,
    mean_recall,
    systems_for,
)
from trainer.behaviour.fitting import fit
from trainer.behaviour.options import Options

SPLITS, STATES = 10, 3
BROWSING_STREAMS = {
    "pace": ["pages", "longest_gap_s", "other_pages"],
    "resources": ["searches", "items", "listings", "frac_on_search", "frac_on_item"],
    "navigation": ["revisits", "backtracks", "reloads"],
}
BROWSING_SIMILAR = [("goal_oriented", "fuzzy")]


def run(data):
    sets = {name: read_frames_file(own / "frames.csv").frames for name, own in folders(data, "frames.csv").items()}
    if "browsing" in sets:
        yield from papers_tables(sets["browsing"])
    for name, frames in (sets or {"simulated": simulate(people=20)}).items():
        yield from on_line(name, frames, SPLITS)


def papers_tables(frames):
    options, credit = Options(streams=BROWSING_STREAMS), credit_for(frames.behaviours, BROWSING_SIMILAR)
    for system, scores in evaluate(frames, systems_for(frames, options, (), True), options).scores.items():
        shares = {"classified": accuracy(scores.confusions), "weighted": accuracy(scores.confusions, credit)}
        shares |= zip(("correct", "substituted", "deleted", "inserted"), scores.edits.shares, strict=True)
        title = f"browsing, {'supervised' if system.is_supervised else 'unsupervised'} {system.method}"
        yield from (Figure(f"{title}: {measure}", 100 * share, "%") for measure, share in shares.items())


def on_line(name, frames, splits):
    found = defaultdict(list)
    for seed in range(splits):
        is_held = np.isin(frames.users, list(held_out_people(frames.users.tolist(), seed)))
        known, asked = frames.select(np.flatnonzero(~is_held)), frames.select(np.flatnonzero(is_held))
        for tool, track in {"Foretask": foretask, "hmmlearn": joined_hmms, "LightGBM": boosted}.items():
            labels = track(known, asked)
            confusions = count_confusions(frames.behaviours, asked.labels, labels)
            changes = count_changes(labels, asked.starts), count_changes(asked.labels, asked.starts)
            found[tool, "frames right"].append(accuracy(confusions))
            found[tool, "mean recall"].append(mean_recall(confusions))
            found[tool, "changes found / true"].append(changes[0] / changes[1] if changes[1] else np.nan)
    return [Figure(f"{name}, on line, {tool}: {measure}", np.mean(own), "") for (tool, measure), own in found.items()]


def foretask(known, asked):
    return fit(known, Options()).track(asked).labels


def compressed(frames):
    """log(1 + x), mirrored for negative values."""
    values = np.nan_to_num(frames.values)
    return np.sign(values) * np.log1p(np.abs(values))


def joined_hmms(known, asked):
    """A Gaussian HMM for each label. They are joined by the labels' own transition frequencies, and filtered."""
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    scale, recordings, labels, hmms = StandardScaler().fit(compressed(known)), known.recordings(), known.behaviours, []
    for label in labels:
        own = recordings.select(np.flatnonzero(recordings.labels[recordings.starts] == label))
        priors = {"covars_prior": 0.05 * len(own.values) / STATES, "transmat_prior": 1.1, "startprob_prior": 1.1}
        hmms.append(GaussianHMM(STATES, random_state=0, **priors).fit(scale.transform(compressed(own)), own.lengths))
    later = np.delete(np.arange(len(known.labels)), known.starts)
    switches = count_confusions(labels, known.labels[later - 1], known.labels[later]) + 0.5
    switches = np.kron(switches / switches.sum(axis=1, keepdims=True), np.ones((STATES, STATES)))
    inside = block_diag(*(hmm.transmat_ for hmm in hmms))
    transition = switches * np.where(inside > 0, inside, np.concatenate([hmm.startprob_ for hmm in hmms]))
    means = np.concatenate([hmm.means_ for hmm in hmms])
    deviations = np.concatenate([hmm.covars_.diagonal(0, 1, 2) for hmm in hmms]) ** 0.5
    beliefs = softmax(norm.logpdf(scale.transform(compressed(asked))[:, None], means, deviations).sum(axis=2), axis=1)
    for frame in np.delete(np.arange(len(beliefs)), asked.starts):
        beliefs[frame] *= beliefs[frame - 1] @ transition
        beliefs[frame] /= beliefs[frame].sum()
    return np.array(labels)[beliefs.reshape(-1, len(labels), STATES).sum(axis=2).argmax(axis=1)]


def boosted(known, asked):
    """From the frame, the one before, and a mean in which a frame's weight decays by a third with each later one."""

    def with_past(frames):
        rows = []
        for session in np.split(compressed(frames), frames.starts[1:]):
            sums, weights = (lfilter([1], [1, -2 / 3], own, axis=0) for own in (session, np.ones_like(session)))
            rows.append(np.hstack([session, np.vstack([session[:1] * np.nan, session[:-1]]), sums / weights]))
        return np.vstack(rows)

    return boosted_trees().fit(with_past(known), known.labels).predict(with_past(asked))
