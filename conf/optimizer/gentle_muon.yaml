defaults: [muon, _self_]

lr: 0.004
other_lr: 0.002
