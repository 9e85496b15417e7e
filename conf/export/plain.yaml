mirror: false  # true averages each face with its mirror image, at half the speed
quantise: false  # 8-bit convolutions
prior_correction: 0.0  # 1 gives scores for equally common classes, whatever the training set's mix
