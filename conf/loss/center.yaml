defaults: [softmax, _self_]

_target_: mien.training.losses.center.CenterLoss
centre_rate: 0.5
lambda_start: 1.0e-4
lambda_limit: 0.1
interval: null  # λ grows in every this-many-th epoch; by default, a tenth of the run, or 2
zoom: null  # the paper's f; by default, λ reaches its limit nine tenths into the run
