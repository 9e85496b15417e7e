# @package _global_
defaults:
  - override /augment: realtime
  - override /optimizer: adam
  - override /trainer: small_batch
  - override /export: mirror

model:
  name: realtime
  network:
    _target_: mien.training.networks.realtime.Realtime
    dropout: 0.3
