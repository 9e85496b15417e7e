# The real-time paper's seven backbones, with its figure for each.
experiments:
  - [experiment=backbone, model.network.backbone=vgg16.tv_in1k, paper.accuracy=0.671]
  - [experiment=backbone, model.network.backbone=vgg19.tv_in1k, paper.accuracy=0.666]
  - [experiment=backbone, model.network.backbone=resnet50.tv_in1k, paper.accuracy=0.618]
  - [experiment=backbone, model.network.backbone=densenet121.tv_in1k, paper.accuracy=0.493]
  - [experiment=backbone, model.network.backbone=densenet169.tv_in1k, paper.accuracy=0.292]
  - [experiment=backbone, model.network.backbone=mobilenetv1_100.ra4_e3600_r224_in1k, paper.accuracy=0.479]
  - [experiment=backbone, model.network.backbone=mobilenetv2_100.ra_in1k, paper.accuracy=0.533]
