_target_: mien.datasets.balance.undersample
cap: null  # faces kept of each class; by default, as many as the smallest class has
