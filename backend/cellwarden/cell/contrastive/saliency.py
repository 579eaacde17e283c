"""The paper's saliency map: the gradient of the latent's main dimension by each pixel."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from cellwarden.cell.contrastive.latent_encoder import LatentEncoder
from cellwarden.inference.networks import Array

# In pixels. Strided layers leave a gradient in specks, which hide where its weight lies.
_BLUR = 3.0


def gradients(encoder: LatentEncoder, grey: Array, axes: Sequence[int]) -> Array:
    """(axes, height, width) Of these dimensions of the latent."""
    trunk, cues = encoder.modules
    pixels = torch.tensor(grey[None, None], device=next(trunk.parameters()).device)
    [features] = trunk(pixels.requires_grad_())
    latent = cues.head.project(cues.head.pool(cues(features.cpu())[0]))
    found = [torch.autograd.grad(latent[axis], pixels, retain_graph=True)[0] for axis in axes]
    return torch.cat(found)[:, 0].cpu().numpy()


def saliency(encoders: Sequence[LatentEncoder], grey: Array) -> Array:
    """(height, width) A hybrid's is the sum of its encoders'."""
    inside = encoders[0].greyscale.framing.inside
    slopes = [gradients(encoder, grey, [encoder.manifest.main_axis]) for encoder in encoders]
    size = np.abs(np.concatenate(slopes)).sum(axis=0) * inside
    return np.asarray(cv2.GaussianBlur(size, (0, 0), _BLUR) * inside, np.float32)
