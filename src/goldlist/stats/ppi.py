"""Prediction-powered inference: a judge's mean, corrected by people's grades of a random sample."""

from collections.abc import Sequence
from statistics import covariance, fmean, variance

from goldlist.stats.intervals import Interval, Spread, bounded_interval


def corrected_mean(
    judge_all: Sequence[float], judge_labelled: Sequence[float], human_labelled: Sequence[float]
) -> Interval:
    """The mean that people would give. The labelled cases, two or more, are a random sample of all."""
    total, labelled = len(judge_all), len(human_labelled)
    # A judge counts for as much as it tracks the grades, so a useless one does no harm.
    judge_variance = variance(judge_labelled)
    trust = (
        min(max(covariance(judge_labelled, human_labelled) / judge_variance, 0), 1) if judge_variance else 0
    )
    residuals = [human - trust * judge for judge, human in zip(judge_labelled, human_labelled, strict=True)]
    # One imagined disagreement: a small sample with none does not prove the judge perfect.
    residual_variance = variance(residuals) + trust / labelled
    unlabelled = max(1 / labelled - 1 / total, 0)
    error = variance(human_labelled) / total + unlabelled * residual_variance
    return bounded_interval(Spread(trust * fmean(judge_all) + fmean(residuals), error, labelled))
