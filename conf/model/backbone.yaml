# @package _global_
# Any timm network under the real-time paper's head: -S model.network.backbone=NAME
defaults:
  - override /augment: realtime
  - override /optimizer: adam
  - override /trainer: pretrained
  - override /export: mirror

model:
  name: ${model.network.backbone}
  network:
    _target_: mien.training.networks.backbone.Backbone
    backbone: resnet50.tv_in1k
    pretrained: true
    standardise: true
    pool: false
    hidden: [1024, 1024]
    dropout: 0.0
    l2: 0.0
