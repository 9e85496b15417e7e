_target_: mien.training.optimizers.adam
lr: 1.0e-4
weight_decay: 0.0
