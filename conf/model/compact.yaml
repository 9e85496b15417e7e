name: compact
network:
  _target_: mien.training.networks.compact.Compact
  stem_width: 32
  stem_kernel: 5
  stem_reduction: pool  # pool, stride or null
  widths: [64, 128, 256]
  depths: [2, 2, 2]
