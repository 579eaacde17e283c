"""`yolo`: the paper's one-stage detectors, trained by Ultralytics."""
