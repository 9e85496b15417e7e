# @package _global_
defaults:
  - override /preprocess: sepconv
  - override /balance: ten_crop
  - override /loss: center
  - override /trainer: paper
  - override /export: plain
  - override /model: sepconv

name: sepconv_8
model:
  network: {shortcuts: true, last_block: separable}
loss: {label_smoothing: 0.0}
paper: {accuracy: 0.71842, epochs: 100}
