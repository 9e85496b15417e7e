# @package _global_
defaults:
  - override /augment: sepconv
  - override /optimizer: sgd
  - override /trainer: small_batch
  - override /export: mirror

model:
  name: augmented
  network:
    _target_: mien.training.networks.augmented.Augmented
    dropout: 0.5
