_target_: mien.datasets.balance.ten_crop
share: 0.875  # of the side: 42 of 48 pixels
