"""torchvision's Faster R-CNN, with a feature pyramid over a timm backbone."""

import timm
import torch
from torch import Tensor, nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign

from cellwarden.inference.encoders import pretrained
from cellwarden.thermal.boxes import FAINTEST

ENCODERS = {
    "resnet18": "resnet18.tv_in1k",
    "resnet50": "resnet50.a1_in1k",
    "vgg16": "vgg16.tv_in1k",
}
_STRIDES = 4, 8, 16, 32
# torchvision's anchors start at 32 px, which is more than a far person.
_ANCHORS = (16, 24), (36, 54), (80, 120), (200, 400)
_SHAPES = 0.5, 1.0, 2.0, 3.0
# Half of torchvision's width, and a quarter of its regions: a CPU then makes 3 times the steps.
_WIDTH, _REGIONS = 128, 128


class _Backbone(nn.Module):
    out_channels = _WIDTH

    def __init__(self, backbone: str, *, trained: bool) -> None:
        super().__init__()
        options = {"features_only": True, "out_indices": (-4, -3, -2, -1)}
        create = pretrained if trained else timm.create_model
        self.stages = create(ENCODERS[backbone], **options)  # type: ignore[arg-type]
        widths = self.stages.feature_info.channels()  # type: ignore[union-attr, operator]
        self.pyramid = FeaturePyramidNetwork(widths, _WIDTH)

    def forward(self, pictures: Tensor) -> dict[str, Tensor]:
        maps = self.stages(pictures.contiguous(memory_format=torch.channels_last))
        return self.pyramid(dict(zip(map(str, _STRIDES), maps, strict=True)))


def build(backbone: str, classes: int, size: int, *, trained: bool) -> FasterRCNN:
    """`trained` starts the backbone from ImageNet's weights; the rest always starts at random."""
    return FasterRCNN(
        _Backbone(backbone, trained=trained),
        classes + 1,
        min_size=size,
        max_size=size,
        rpn_anchor_generator=AnchorGenerator(_ANCHORS, (_SHAPES,) * len(_ANCHORS)),
        rpn_post_nms_top_n_train=600,
        rpn_post_nms_top_n_test=300,
        box_roi_pool=MultiScaleRoIAlign(list(map(str, _STRIDES)), 7, 2),
        box_batch_size_per_image=_REGIONS,
        box_score_thresh=FAINTEST,
    )
