# @package _global_
defaults:
  - override /preprocess: sepconv
  - override /balance: ten_crop
  - override /loss: softmax
  - override /trainer: paper
  - override /export: plain
  - override /model: sepconv

name: sepconv_6
model:
  network: {shortcuts: false, last_block: regular}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.70317, epochs: 100}
