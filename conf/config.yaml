# The source of truth. `dvc exp run` composes this into params.yaml, and `-S` overrides any part.
defaults:
  - _self_
  - data: fer2013
  - preprocess: whole
  - balance: none
  - augment: standard
  - loss: softmax
  - optimizer: muon
  - trainer: default
  - export: six_views
  - model: compact  # comes late, because a model brings its own recipe
  - experiment: null

generated: params.yaml is generated from conf/ by `dvc exp run`. Edit conf/, not this file.
name: null  # of the run and the model file; by default, the model's and the loss's
seed: 0

split:
  keep_official: true  # splits that the data lacks are made either way
  test: 0.15  # a share of all faces
  validation: 0.15  # a share of the rest
  folds: null  # for cross-validation: the test split is fold number `fold`
  fold: 0
  copy_threshold: 0.99  # correlation at 24×24 above which two faces are copies
  seed: 0

evaluate:
  test: true  # false scores validation alone, for runs that only serve to choose a recipe

tracking:
  experiment: mien
  upload_faces: false  # whether pictures of faces may go to an MLflow server

paper: null  # in a paper's experiment: its accuracy and its epochs, for `mien compare`
