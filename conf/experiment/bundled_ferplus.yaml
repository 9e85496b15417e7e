# @package _global_
# `make bundle` trains this and puts it into the package.
defaults:
  - override /data: ferplus
  - override /augment: camera
  - override /trainer: consistent
  - override /export: fast
  - override /model: small

name: ferplus
trainer: {epochs: 50}
loss: {label_smoothing: 0.0}  # the votes are soft already
export: {prior_correction: 0.1}  # gives the rare expressions a little more room
