defaults: [default, _self_]

# Each face comes twice, so an epoch takes twice as long.
consistency: 1.0
batch_size: 128
