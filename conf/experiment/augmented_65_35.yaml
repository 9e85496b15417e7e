# @package _global_
defaults:
  - override /preprocess: augmented
  - override /balance: offline
  - override /augment: none
  - override /trainer: paper
  - override /export: plain
  - override /model: augmented

name: augmented_65_35
balance: {cap: 1720}
split: {keep_official: false, test: 0.35}
trainer: {epochs: 120, schedule: plateau, stop_patience: 0.2}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.9587, epochs: 120}
