_target_: mien.training.losses.softmax.SoftmaxLoss
label_smoothing: 0.1
