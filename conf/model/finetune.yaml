# @package _global_
# For small sets: starts from the bundled ferplus model.
defaults:
  - small@model
  - _self_
  - override /augment: camera
  - override /optimizer: gentle_muon
  - override /trainer: finetune
  - override /export: mirror

model:
  name: finetune
