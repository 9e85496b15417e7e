# @package _global_
# The paper split after augmenting, which is why its figure is out of reach.
defaults:
  - override /preprocess: augmented
  - override /balance: offline
  - override /augment: none
  - override /trainer: paper
  - override /export: plain
  - override /model: augmented

name: augmented
balance: {cap: 1720}
trainer: {epochs: 120, schedule: plateau, stop_patience: 0.2}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.9624, epochs: 120}
