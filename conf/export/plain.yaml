views: 1  # 2 also averages in the mirror image, and 6 two corner crops of both. Speed falls in step
quantise: false  # 8-bit convolutions
ensemble: []  # copies of earlier runs' model.onnx, to average with this model inside one file
prior_correction: 0.0  # 1 gives scores for equally common classes, whatever the training set's mix
