_target_: mien.training.optimizers.muon
lr: 0.025  # for the filters that a BatchNorm follows
momentum: 0.85
other_lr: 0.004  # AdamW, for the rest
weight_decay: 0.01
