"""Fits the scorers that verify duplicates, and writes them into the package.

Run it after changing a rule, a word list or a feature, then check with `python -m benchmarks.dedup_accuracy`.
"""

import json
from collections import Counter
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.dedup_data import CACHE, COSINE_RULE, cosines, labels, public_pairs
from benchmarks.dedup_templates import template_pairs
from goldlist.curation.dedup import scorer
from goldlist.curation.dedup.candidates import WIDE
from goldlist.curation.dedup.features import align
from goldlist.curation.dedup.question import parse
from goldlist.curation.dedup.verify import (
    describe,
    model_allows,
    model_features,
    same_words,
    word_features,
    words_suffice,
)

FLAGS = ("few_lacking", "same_function_words", "no_moves", "one_place", "shortness")
MODEL_TERMS = [
    "similarity",
    "closeness",
    "shift_high",
    "shift_low",
    "shift_high*distance",
    "shift_low*distance",
]


@dataclass
class Recipe:
    sources: dict
    """The weight of each set's pairs. The first set places the bar."""
    spare_recall: float
    """How far the bar's recall is above that of plain cosine. A whole file loses about 0.02 of it."""
    products: tuple = ()
    model_products: tuple = ()
    word_scale: float = 0.0
    """How freely single words get weights of their own; 0 gives them none."""


RECIPES = {
    "en": Recipe({"qqp": 1.0, "paws": 0.004, "templates": 0.2}, spare_recall=0.026),
    "zh": Recipe(
        {"lcqmc": 1.0, "templates": 0.2},
        spare_recall=0.028,
        products=(
            "shortness",
            "shortness*any_lacking",
            "length_low*any_lacking",
            "length_low*both_lacking",
            "both_lacking*few_lacking",
            "any_lacking*same_function_words",
            "both_lacking*same_function_words*no_moves",
        ),
        model_products=("closeness*any_lacking", "closeness*length_low"),
        word_scale=2.0,
    ),
}


class Examples:
    """A language's pairs. `rows` are the candidates, which teach even where a rule keeps them apart."""

    def __init__(self, language, recipe):
        sets = {
            name: template_pairs(language, 2400) if name == "templates" else public_pairs(name, "fit")
            for name in recipe.sources
        }
        pairs = [pair for found in sets.values() for pair in found]
        self.truth = labels(pairs)
        self.source = np.array([name for name, found in sets.items() for _ in found])
        texts = [(pair["a"], pair["b"]) for pair in pairs]
        aligned = {n: align(*map(parse, sorted(pair))) for n, pair in enumerate(texts)}
        positions, columns, differing = describe(language, {n: p for n, p in aligned.items() if p.runs})
        near = np.flatnonzero(columns["sketch"] >= WIDE.least)
        self.rows = np.array(positions)[near]
        self.word_terms = [name for name in columns if name not in FLAGS]
        self.differing = [differing[n] for n in near]
        self.columns = {name: column[near] for name, column in columns.items()}
        self.columns |= model_features(language, [texts[row] for row in self.rows], CACHE)
        self.ruled_out = ~np.isin(self.rows, word_features(language, texts).positions)
        self.weights = np.array([recipe.sources[name] for name in self.source[self.rows]])


def fit(examples, terms, words, word_scale):
    """The scorer, and for each pair the score that it gets from a fit that did not see it."""
    table = np.column_stack([scorer.term(examples.columns, name) for name in terms]).astype(float)
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    marks = np.array([[word in differing for word in words] for differing in map(set, examples.differing)])
    table = np.hstack([(table - mean) / spread, marks * word_scale, 3 * examples.ruled_out[:, None]])
    truth, weights = examples.truth[examples.rows], examples.weights
    model = LogisticRegression(C=0.1, solver="newton-cholesky").fit(table, truth, weights)
    scores = np.full(len(examples.truth), -np.inf)
    scores[examples.rows] = cross_val_predict(
        model, table, truth, cv=KFold(10, shuffle=True, random_state=0),
        method="decision_function", params={"sample_weight": weights},
    )  # fmt: skip
    scores[examples.rows[examples.ruled_out]] = -np.inf
    of_terms, of_words = np.split(model.coef_[0, :-1], [len(terms)])
    return scores, {
        "bias": model.intercept_[0] - of_terms @ (mean / spread),
        "terms": dict(zip(terms, (of_terms / spread).round(4).tolist(), strict=True)),
        "words": dict(zip(words, (of_words * word_scale).round(3).tolist(), strict=True)),
    }


def fit_language(language, recipe):
    examples, main = Examples(language, recipe), next(iter(recipe.sources))
    public = examples.source == main
    same, different = public & examples.truth, public & ~examples.truth
    recall = (cosines(public_pairs(main, "fit"), language) >= COSINE_RULE)[examples.truth[public]].mean()
    counts = Counter(
        word
        for row, own in zip(examples.rows, examples.differing, strict=True)
        for word in own
        if public[row]
    )
    words = sorted(word for word, count in counts.items() if count >= 5 and recipe.word_scale)
    terms = [*examples.word_terms, *recipe.products]

    scores, with_model = fit(
        examples, [*terms, *MODEL_TERMS, *recipe.model_products], words, recipe.word_scale
    )
    scores[examples.rows[~model_allows(language, examples.columns)]] = -np.inf
    scores[examples.rows[same_words(examples.columns) & ~examples.ruled_out]] = 99
    bar = np.quantile(scores[same], 1 - recall - recipe.spare_recall, method="lower")
    false_merges = (scores[different] >= bar).mean()
    place_bar(with_model, bar, scores, examples, "model")

    # Words alone miss more of what differs in real traffic, so they get fewer false merges.
    scores, words_alone = fit(examples, terms, words, recipe.word_scale)
    scores[examples.rows[~words_suffice(examples.columns)]] = -np.inf
    place_bar(
        words_alone,
        np.quantile(scores[different], 1 - 0.75 * false_merges, method="higher"),
        scores,
        examples,
        "words",
    )
    return {"words": words_alone, "model": with_model}


def place_bar(fitted, bar, scores, examples, kind):
    fitted["bias"] = round(float(fitted["bias"] - bar), 4)
    for name in dict.fromkeys(examples.source):
        merged, truth = scores[examples.source == name] >= bar, examples.truth[examples.source == name]
        print(f"{kind} {name:10} recall {merged[truth].mean():.3f}, false merges {merged[~truth].mean():.1%}")


if __name__ == "__main__":
    scorers = {language: fit_language(language, recipe) for language, recipe in RECIPES.items()}
    scorer.FILE.write_text(json.dumps(scorers, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
