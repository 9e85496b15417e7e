# @package _global_
defaults:
  - override /preprocess: sepconv
  - override /balance: ten_crop
  - override /loss: center
  - override /trainer: paper
  - override /export: plain
  - override /model: sepconv

name: sepconv_5
model:
  network: {shortcuts: true, last_block: plain}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.70747, epochs: 100}
