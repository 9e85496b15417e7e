# @package _global_
defaults:
  - override /preprocess: sepconv
  - override /balance: none
  - override /loss: softmax
  - override /trainer: paper
  - override /export: plain
  - override /model: sepconv

name: sepconv_1
model:
  network: {shortcuts: false, last_block: plain}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.67079, epochs: 100}
