"""How far the scores for two views of each face lie apart."""

from torch import Tensor


def disagreement(logits: Tensor, other_logits: Tensor) -> Tensor:
    """The Kullback-Leibler divergence, averaged over both directions and over the faces."""
    first, second = logits.log_softmax(dim=1), other_logits.log_softmax(dim=1)
    return ((first.exp() - second.exp()) * (first - second)).sum(dim=1).mean() / 2
