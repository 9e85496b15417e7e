# @package _global_
defaults:
  - override /preprocess: sepconv
  - override /balance: ten_crop
  - override /loss: softmax
  - override /trainer: paper
  - override /export: plain
  - override /model: sepconv

name: sepconv_3
model:
  network: {shortcuts: false, last_block: plain}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.69183, epochs: 100}
