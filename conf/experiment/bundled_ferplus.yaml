# @package _global_
# `make bundle` trains this and puts it into the package.
defaults:
  - override /data: ferplus
  - override /augment: camera
  - override /export: fast
  - override /model: small

name: ferplus
augment: {jpeg: 0}
trainer: {epochs: 60}
loss: {label_smoothing: 0.0}  # the votes are soft already
export: {prior_correction: 0.1}  # gives the rare expressions a little more room
