# @package _global_
defaults:
  - override /data: drawn
  - override /balance: offline

name: demonstration
trainer: {epochs: 3, batch_size: 64}
tracking: {experiment: mien demonstration}
