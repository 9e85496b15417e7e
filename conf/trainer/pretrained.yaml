defaults: [default, _self_]

epochs: 8
batch_size: 64
warmup: 0.05
