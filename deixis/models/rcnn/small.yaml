# Faster R-CNN on ResNet-18, with a narrow pyramid and head, so that a CPU can train it.
VERSION: 2
MODEL:
  META_ARCHITECTURE: GeneralizedRCNN
  BACKBONE: {NAME: build_resnet_fpn_backbone, FREEZE_AT: 2}
  RESNETS: {DEPTH: 18, RES2_OUT_CHANNELS: 64, OUT_FEATURES: [res3, res4, res5]}
  FPN: {IN_FEATURES: [res3, res4, res5], OUT_CHANNELS: 96}
  ANCHOR_GENERATOR:
    SIZES: [[32, 48], [72, 108], [160, 230]]
    # A garment seen side-on is four times as tall as it is wide.
    ASPECT_RATIOS: [[0.5, 1.0, 2.0, 4.0]]
  RPN:
    IN_FEATURES: [p3, p4, p5]
    PRE_NMS_TOPK_TRAIN: 300
    POST_NMS_TOPK_TRAIN: 300
    PRE_NMS_TOPK_TEST: 1000
    POST_NMS_TOPK_TEST: 500
  ROI_HEADS:
    NAME: StandardROIHeads
    IN_FEATURES: [p3, p4, p5]
    BATCH_SIZE_PER_IMAGE: 64
  ROI_BOX_HEAD:
    NAME: FastRCNNConvFCHead
    NUM_FC: 2
    FC_DIM: 512
    POOLER_RESOLUTION: 5
    POOLER_SAMPLING_RATIO: 2
    CLS_AGNOSTIC_BBOX_REG: true
INPUT: {MIN_SIZE_TEST: 600, MAX_SIZE_TEST: 1200}
TEST: {DETECTIONS_PER_IMAGE: 400}
