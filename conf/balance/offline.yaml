_target_: mien.datasets.balance.augment_offline
cap: null  # faces kept of each class before augmenting; by default, all
copies: 2
rotation: 0.3  # degrees, as in Keras's ImageDataGenerator
shear: 0.2  # degrees
zoom: 0.2
shift: 0.1
