# @package _global_
defaults:
  - override /preprocess: sepconv
  - override /balance: ten_crop
  - override /loss: softmax
  - override /trainer: paper
  - override /export: plain
  - override /model: sepconv

name: sepconv_4
model:
  network: {shortcuts: true, last_block: plain}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.70356, epochs: 100}
