# @package _global_
# The real-time paper's comparison. studies/backbones.yaml lists its seven networks.
defaults:
  - override /trainer: paper
  - override /export: plain
  - override /model: backbone

name: ${model.name}
# Their last maps are 2×2 or less, so a small batch would spend its time on moving weights.
trainer: {dense_only_share: 0.2, batch_size: 128}
loss: {label_smoothing: 0.0}
paper: {accuracy: null, epochs: 100}
