"""Fits the local judge's weights to half of the human labels: `python -m benchmarks.local_judge_fit`."""

import json

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.local_judge_data import as_item, correctness, faithfulness
from goldlist.judging.local.judge import assertions
from goldlist.judging.local.replies import behaviour
from goldlist.local import fitted, support
from goldlist.local.agreement import comparisons
from goldlist.local.matching import Match
from goldlist.local.nli import Nli


def fit_match(rows, nli):
    """Only the replies that no rule settles reach the model, so only those are fitted."""
    examples = [
        (match, row["correct"])
        for row in rows
        if behaviour(row["candidate"]) != "abstain"
        for match in comparisons(row["question"], row["references"], row["candidate"])
        if isinstance(match, Match) and match.recall < 1 and not match.has_other_figure
    ]
    nli.probabilities([match.pair for match, _ in examples])
    features = [match.features(nli) for match, _ in examples]
    model = LogisticRegression(max_iter=1000).fit(_matrix(features), [label for _, label in examples])
    return _named(features[0], model.coef_[0], model.intercept_[0])


def fit_support(rows, nli):
    """An answer is faithful when all its claims are, so its label is fitted by their product.

    Each data set gets an intercept of its own, or the weights would learn which set a claim is from.
    The product uses the mean of the two.
    """
    claims = [(number, claim) for number, row in enumerate(rows) for claim in assertions(as_item(row))]
    checked = support.check([claim for _, claim in claims], nli)
    weighed = [
        (number, found.features) for (number, _), found in zip(claims, checked, strict=True) if found.features
    ]
    numbers, answer_of = np.unique([number for number, _ in weighed], return_inverse=True)
    faithful = np.array([rows[number]["faithful"] for number in numbers])
    sources = sorted({row["source"] for row in rows})
    sets = [[rows[number]["source"] == source for source in sources] for number, _ in weighed]
    design = np.c_[_matrix([features for _, features in weighed]), sets]
    size = design.shape[1] - len(sources)

    def loss(weights):
        surprise = np.bincount(answer_of, -np.log(expit(design @ weights))) + 1e-9
        return (
            np.where(faithful, surprise, -np.log(-np.expm1(-surprise))).sum()
            + weights[:size] @ weights[:size] / 2
        )

    weights = minimize(loss, np.zeros(design.shape[1])).x
    return _named(weighed[0][1], weights[:size], weights[size:].mean())


def _matrix(features):
    return np.array([list(row.values()) for row in features])


def _named(names, weights, intercept):
    return {
        name: round(float(w), 3) for name, w in [*zip(names, weights, strict=True), ("intercept", intercept)]
    }


def main(nli):
    models = {"match": fit_match(correctness("fit"), nli), "support": fit_support(faithfulness("fit"), nli)}
    text = json.dumps(models, indent=2)
    fitted.WEIGHTS.write_text(text + "\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main(Nli())
