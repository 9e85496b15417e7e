# @package _global_
# A fair model in the least time. So short a run hardly overfits, so it is augmented little.
defaults:
  - override /export: mirror
  - override /model: small

name: quick
model:
  network: {widths: [32, 64, 128]}
augment: {rotation: 6, shift: 0.05, zoom: 0.08, brightness: 0.05, contrast: 0.1, erase: 0}
trainer: {epochs: 11}
