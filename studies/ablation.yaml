# The separable-convolution paper's eight models.
experiments:
  - [experiment=sepconv_1]
  - [experiment=sepconv_2]
  - [experiment=sepconv_3]
  - [experiment=sepconv_4]
  - [experiment=sepconv_5]
  - [experiment=sepconv_6]
  - [experiment=sepconv_7]
  - [experiment=sepconv_8]
