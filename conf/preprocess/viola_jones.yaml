defaults: [whole, _self_]

detector: viola-jones
