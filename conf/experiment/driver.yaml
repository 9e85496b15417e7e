# @package _global_
# With so few people, one split says little: `mien study folds -S experiment=driver` tests them all.
defaults:
  - override /data: driver
  - override /preprocess: yunet
  - override /model: finetune

name: driver
split: {folds: 5}
