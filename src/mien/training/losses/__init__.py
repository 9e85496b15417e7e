"""One module per loss. Each is a `_target_` in conf/loss."""
