defaults: [none, _self_]

rotation: 10
shift: 0.1
zoom: 0.1
