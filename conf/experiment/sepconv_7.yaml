# @package _global_
defaults:
  - override /preprocess: sepconv
  - override /balance: ten_crop
  - override /loss: softmax
  - override /trainer: paper
  - override /export: plain
  - override /model: sepconv

name: sepconv_7
model:
  network: {shortcuts: false, last_block: separable}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.70943, epochs: 100}
