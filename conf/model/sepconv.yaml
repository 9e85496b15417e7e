# @package _global_
defaults:
  - override /augment: sepconv
  - override /optimizer: sgd
  - override /trainer: small_batch
  - override /export: mirror

# At the full rate, the first steps silence about half of the dense units.
trainer: {warmup: 0.05}
model:
  name: sepconv
  network:
    _target_: mien.training.networks.sepconv.SepConv
    shortcuts: true
    last_block: separable  # plain (two 3×3), regular (1×1, 3×3, 1×1) or separable
    dropout: 0.5
