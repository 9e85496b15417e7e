defaults: [whole, _self_]

detector: yunet
