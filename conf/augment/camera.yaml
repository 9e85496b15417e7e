defaults: [standard, _self_]

# What cameras and detectors add.
aspect: 0.05
blur: 0.3
noise: 0.3
jpeg: 0.2
