_target_: mien.training.losses.softmax.SoftmaxLoss
label_smoothing: 0.1
prior_correction: 0.0  # 1 gives scores for equally common classes, whatever the training set's mix
