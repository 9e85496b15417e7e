defaults: [default, _self_]

epochs: 20
batch_size: 64
warmup: 0.1
start_from: ferplus
