# @package _global_
defaults:
  - override /trainer: paper
  - override /export: plain
  - override /model: realtime

name: realtime
trainer: {dense_only_share: 0.2}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.648, epochs: 100}
