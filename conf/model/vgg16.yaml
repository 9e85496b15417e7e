# @package _global_
defaults:
  - override /augment: vgg16
  - override /optimizer: adam
  - override /trainer: pretrained
  - override /export: mirror

model:
  name: vgg16
  network:
    _target_: mien.training.networks.backbone.Backbone
    backbone: vgg16.tv_in1k
    pretrained: true
    standardise: true  # by the backbone's own statistics; false only scales by 1/255
    pool: false  # false flattens the last feature map
    hidden: [256, 128]
    dropout: 0.3
    l2: 0.0
