defaults: [default, _self_]

epochs: 100
batch_size: 32
schedule: constant
warmup: 0
