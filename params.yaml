generated: params.yaml is generated from conf/ by `dvc exp run`. Edit conf/, not this
  file.
name: null
seed: 0
split:
  keep_official: true
  test: 0.15
  validation: 0.15
  folds: null
  fold: 0
  copy_threshold: 0.99
  seed: 0
evaluate:
  test: true
tracking:
  experiment: mien
  upload_faces: false
paper: null
data:
  name: fer2013
  sources:
    fer2013:
      downloads:
        pictures:
          name: fer2013.csv
          checksum: md5:f8428a1edbd21e88f42c73edd2a14f95
          mirrors:
          - https://huggingface.co/datasets/DerrickUnleashed/FER-2013/resolve/main/fer2013.tar.gz
          - https://huggingface.co/datasets/JimmyUnleashed/FER-2013/resolve/main/fer2013.tar.gz
          - https://www.dropbox.com/s/2rehtpc6b5mj9y3/fer2013.tar.gz?dl=1
          origin: The official source is the Kaggle competition challenges-in-representation-learning-facial-expression-recognition-challenge.
preprocess:
  detector: none
  size: 48
  colour: false
  gamma: 1.0
  stretch: false
balance:
  _target_: mien.datasets.balance.unchanged
augment:
  flip: true
  rotation: 12
  shift: 0.08
  zoom: 0.15
  aspect: 0
  brightness: 0.125
  contrast: 0.25
  erase: 0.4
  blur: 0
  noise: 0
  jpeg: 0
loss:
  _target_: mien.training.losses.softmax.SoftmaxLoss
  label_smoothing: 0.1
optimizer:
  _target_: mien.training.optimizers.muon
  lr: 0.025
  momentum: 0.85
  other_lr: 0.004
  weight_decay: 0.01
trainer:
  epochs: 40
  batch_size: 256
  schedule: linear
  warmup: 0.01
  plateau_patience: 0.05
  plateau_factor: 0.5
  stop_patience: null
  dense_only_share: 0
  start_from: null
  consistency: 0
  teachers: []
  teacher_share: 0.8
  accelerator: auto
  devices: 1
  nodes: 1
  precision: auto
  tensorboard: false
export:
  views: 6
  quantise: false
  ensemble: []
  prior_correction: 0.0
model:
  name: compact
  network:
    _target_: mien.training.networks.compact.Compact
    stem_width: 32
    stem_kernel: 5
    stem_reduction: pool
    widths:
    - 64
    - 128
    - 256
    depths:
    - 2
    - 2
    - 2
