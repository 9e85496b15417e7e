# @package _global_
# `make bundle` trains this and puts it into the package.
defaults:
  - override /data: fer2013
  - override /augment: camera
  - override /export: fast
  - override /model: small

name: fer2013
trainer: {epochs: 60}
