# @package _global_
# The real-time paper's comparison. studies/backbones.yaml lists its seven networks.
defaults:
  - override /trainer: paper
  - override /export: plain
  - override /model: backbone

name: ${model.name}
trainer: {dense_only_share: 0.2}
loss: {label_smoothing: 0.0}
paper: {accuracy: null, epochs: 100}
