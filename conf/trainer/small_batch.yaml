defaults: [default, _self_]

epochs: 20
batch_size: 64
