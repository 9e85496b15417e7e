"""One module per network. Each is a `_target_` in conf/model."""
