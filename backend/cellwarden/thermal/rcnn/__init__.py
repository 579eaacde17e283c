"""`faster-rcnn`: the paper's two-stage detector, from torchvision."""
