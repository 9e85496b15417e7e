defaults: [none, _self_]

flip: true
rotation: 10
brightness: 0.1
