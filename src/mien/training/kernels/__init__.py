"""Faster ways to compute what torch's own layers compute, for training on a CPU."""
