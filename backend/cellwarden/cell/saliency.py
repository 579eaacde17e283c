"""The paper's saliency map: the gradient of the latent's main dimension by each pixel."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from cellwarden.cell.latent_encoder import LatentEncoder
from cellwarden.inference.networks import Array

# In pixels. Strided layers leave a gradient in specks, which hide where its weight lies.
_BLUR = 3.0


def gradients(
    encoder: LatentEncoder, grey: Array, axes: Sequence[int], *, early: bool = False
) -> Array:
    """(axes, channels, rows, columns) Of latent dimensions, by the pixels or by the early stage."""
    trunk, cues = encoder.modules
    pixels = torch.tensor(grey[None, None], device=next(trunk.parameters()).device)
    maps = trunk.maps(pixels.requires_grad_())
    latent = cues.head.project(cues.head.pool(cues(trunk.by_place(maps).cpu())[0]))
    by = maps[0] if early else pixels
    found = torch.cat([torch.autograd.grad(latent[at], by, retain_graph=True)[0] for at in axes])
    return (trunk.channels_first(found, 0) if early else found).cpu().numpy()


def saliency(encoders: Sequence[LatentEncoder], grey: Array) -> Array:
    """(height, width) A hybrid's is the sum of its encoders'."""
    inside = encoders[0].greyscale.framing.inside
    slopes = [gradients(encoder, grey, [encoder.manifest.main_axis]) for encoder in encoders]
    size = np.abs(np.concatenate(slopes)).sum(axis=(0, 1)) * inside
    return np.asarray(cv2.GaussianBlur(size, (0, 0), _BLUR) * inside, np.float32)
