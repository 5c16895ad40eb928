"""Growing forests with scikit-learn, calibrating their votes, and telling which features matter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit
from scipy.stats import binom
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import DEL, DUP
from cnvlet.shared.judge.forest import LEAF, Forest, Model
from cnvlet.shared.judge.options import TrainOptions

TREES = {DEL: 200, DUP: 450}
FEATURES_PER_SPLIT = 10
FEWEST_OF_EACH_LABEL = 10
FOLDS, FEWEST_GROUPS = 5, 10
VOTE_MARGIN = 0.0005  # Keeps the log odds of a unanimous vote finite.
KNOTS = expit(np.linspace(logit(VOTE_MARGIN), -logit(VOTE_MARGIN), 201))
NEARLY_ALL = 0.99
FLOORS = {"Sure.Odds": 10.0}
BORUTA_ROUNDS, BORUTA_TREES, BORUTA_DEPTH, BORUTA_P = 20, 100, 7, 0.01


@dataclass(frozen=True)
class Examples:
    names: Sequence[str]
    rows: Array
    is_true: Array
    kind: Array
    group: Array  # Rows of one group, such as a sample, are not independent.
    weight: Array  # How many calls of real use each row stands for. Rows of none are learnt, but not calibrated on.

    def where(self, chosen: Array) -> Examples:
        columns = self.rows, self.is_true, self.kind, self.group, self.weight
        return Examples(self.names, *(own[chosen] for own in columns))

    def with_features(self, names: Sequence[str]) -> Examples:
        return replace(self, names=names, rows=self.rows[:, [self.names.index(name) for name in names]])

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        columns = zip(*((own.rows, own.is_true, own.kind, own.group, own.weight) for own in parts), strict=True)
        return cls(parts[0].names, *map(np.concatenate, columns))

    def by_kind(self) -> dict[str, Examples]:
        return {kind: self.where(self.kind == kind) for kind in (DEL, DUP) if (self.kind == kind).any()}


@dataclass(frozen=True)
class Trained:
    forest: Forest
    examples: Examples
    out_of_bag_error: float
    unseen_votes: Array  # Each from trees that saw neither the row nor, if there are enough groups, its group.


def train(examples: Examples, options: TrainOptions, threads: int = 1) -> tuple[Model, dict[str, Trained]]:
    trained = {kind: _train_one(kind, own, options, threads) for kind, own in examples.by_kind().items()}
    return Model(tuple(examples.names), {kind: own.forest for kind, own in trained.items()}), trained


def _train_one(kind: str, examples: Examples, options: TrainOptions, threads: int) -> Trained:
    true, false = int(examples.is_true.sum()), int((~examples.is_true).sum())
    if min(true, false) < FEWEST_OF_EACH_LABEL:
        raise InputError(
            f"there are {true} true and {false} false {kind} calls to learn from, and a forest needs at least "
            f"{FEWEST_OF_EACH_LABEL} of each. Give more, or leave that type out."
        )

    def grow(own: Examples, **settings: Any) -> RandomForestClassifier:
        forest = RandomForestClassifier(
            options.trees or TREES[kind], max_features=min(FEATURES_PER_SPLIT, len(own.names)),
            min_samples_leaf=options.smallest_leaf, random_state=options.seed, n_jobs=threads, **settings,
        )  # fmt: skip
        # The root keeps a few heavy rows from ruling the trees; calibration makes up the rest.
        weight = np.sqrt(np.maximum(own.weight, 1))
        return forest.fit(own.rows, own.is_true, weight if weight.max() > 1 else None)

    group = np.unique(examples.group, return_inverse=True)[1]
    has_groups = group.max() + 1 >= FEWEST_GROUPS
    # Heavy rows are in nearly every bag, so with weights only the groups can tell.
    has_bags = not has_groups or examples.weight.max() <= 1
    fitted = grow(examples, oob_score=has_bags)
    votes = fitted.oob_decision_function_[:, 1].copy() if has_bags else np.zeros(len(group))
    error = 1 - fitted.oob_score_ if has_bags else np.nan
    for fold in range(FOLDS * has_groups):
        is_held = group % FOLDS == fold
        if len(np.unique(examples.is_true[~is_held])) == 2:
            votes[is_held] = as_arrays(grow(examples.where(~is_held))).votes(examples.rows[is_held])
    return Trained(_calibrated(as_arrays(fitted), votes, examples), examples, error, votes)


def as_arrays(fitted: RandomForestClassifier) -> Forest:
    """scikit-learn grows trees depth first, so each left child already follows its parent."""
    trees = [estimator.tree_ for estimator in fitted.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
    is_leaf = np.concatenate([tree.children_left < 0 for tree in trees])
    share = np.concatenate([tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1) for tree in trees])
    right = np.concatenate([tree.children_right + root for tree, root in zip(trees, roots, strict=True)])
    return Forest(
        roots.astype("i4"),
        np.where(is_leaf, LEAF, np.concatenate([tree.feature for tree in trees])).astype("i2"),
        np.where(is_leaf, share, np.concatenate([tree.threshold for tree in trees])),
        np.where(is_leaf, 0, right).astype("i4"),
        np.column_stack([KNOTS, logit(KNOTS)]),
        np.full(fitted.n_features_in_, np.inf),
    )


def _terms(votes: Array) -> Array:
    """The votes' log odds, with a bend where they become unanimous."""
    log_odds = logit(votes.clip(VOTE_MARGIN, 1 - VOTE_MARGIN))
    return np.column_stack([log_odds, np.maximum(log_odds - logit(NEARLY_ALL), 0)])


def _calibrated(forest: Forest, votes: Array, examples: Examples) -> Forest:
    """Platt's scaling of the votes' log odds. His made-up doubt keeps a perfect split from claiming certainty."""
    terms = _terms(votes)
    weight, is_true = examples.weight, examples.is_true
    doubt = 1 / (np.where(is_true, weight @ is_true, weight @ ~is_true) + 2)
    fit = LogisticRegression(alpha=0.01, max_iter=1000).fit(
        np.vstack([terms, terms]), np.append(is_true, ~is_true), np.append(weight * (1 - doubt), weight * doubt)
    )
    curve = np.maximum.accumulate(fit.decision_function(_terms(KNOTS)))
    if fit.coef_[0, 0] <= 0:  # The votes tell nothing.
        curve = np.full(len(KNOTS), logit(np.average(is_true, weights=weight)))
    floor = np.array([FLOORS.get(name, np.inf) for name in examples.names])
    return replace(forest, calibration=np.column_stack([KNOTS, curve]).round(6), floor=floor)


@dataclass(frozen=True)
class Importance:
    feature: str
    share: float  # Of the decrease in Gini impurity.
    wins: int  # The rounds in which it beat every shadow.
    verdict: str


def importances(examples: Examples, seed: int, threads: int = 1) -> list[Importance]:
    """Boruta: each round sets every feature against shuffled copies of them all, its shadows."""
    random, count = np.random.default_rng(seed), len(examples.names)
    shares, wins = np.zeros(count), np.zeros(count, np.int64)
    for number in range(BORUTA_ROUNDS):
        forest = RandomForestClassifier(
            BORUTA_TREES, max_depth=BORUTA_DEPTH, random_state=seed + number, n_jobs=threads
        )
        forest.fit(np.hstack([examples.rows, random.permuted(examples.rows, axis=0)]), examples.is_true)
        own, shadows = np.split(forest.feature_importances_, 2)
        shares, wins = shares + own / BORUTA_ROUNDS, wins + (own > shadows.max())
    chances = binom.sf(wins - 1, BORUTA_ROUNDS, 0.5), binom.cdf(wins, BORUTA_ROUNDS, 0.5)
    verdicts = np.select([chance < BORUTA_P / count for chance in chances], ["confirmed", "rejected"], "tentative")
    found = map(Importance, examples.names, shares.tolist(), wins.tolist(), verdicts.tolist(), strict=True)
    return sorted(found, key=lambda own: -own.share)
