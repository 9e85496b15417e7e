# @package _global_
defaults:
  - override /trainer: paper
  - override /export: plain
  - override /model: vgg16

name: vgg16_improved
model:
  network: {standardise: false, l2: 0.01}
trainer: {stop_patience: 0.7}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.68, epochs: 100}
