# @package _global_
# For a GPU. It has never been run on one, so its settings are usual ones, not tuned.
defaults:
  - override /augment: standard
  - override /model: backbone

name: best_gpu
preprocess: {size: 192}
model:
  network: {backbone: convnext_base.fb_in22k, pool: true, hidden: []}
optimizer: {weight_decay: 0.05}
trainer: {epochs: 20, batch_size: 64, warmup: 0.1}
