# @package _global_
# The most accurate recipe that has been run on a CPU.
defaults:
  - override /augment: camera
  - override /trainer: consistent

name: best
trainer: {epochs: 50}
