defaults: [viola_jones, _self_]

gamma: 0.8
