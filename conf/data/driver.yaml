# The separable-convolution paper's driver-monitoring set is private. Bring your own photos, as
# data/raw/driver/<class>/<person>/*.jpg with the classes anger, disgust, excitement, sadness, dullness.
name: driver
sources:
  driver:
    path: driver
