defaults: [none, _self_]

flip: true
shift: 0.06
zoom: 0.1
