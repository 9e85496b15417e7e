# @package _global_
defaults:
  - override /trainer: paper
  - override /export: plain
  - override /model: vgg16

name: vgg16_plain
model:
  network: {standardise: false, hidden: []}
trainer: {stop_patience: 0.7}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.652, epochs: 100}
