# @package _global_
# Without the offline augmentation.
defaults:
  - override /preprocess: augmented
  - override /balance: undersample
  - override /augment: none
  - override /trainer: paper
  - override /export: plain
  - override /model: augmented

name: augmented_without
balance: {cap: 1720}
trainer: {epochs: 260, schedule: plateau, stop_patience: 0.2}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.9295, epochs: 260}
