_target_: mien.datasets.balance.unchanged
