defaults: [none, _self_]

flip: true
rotation: 12
shift: 0.08
zoom: 0.15
brightness: 0.125
contrast: 0.25
erase: 0.4
