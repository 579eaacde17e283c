import numpy as np

import scenes
from cellwarden.media.overlays import with_heatmap


def test_a_calm_frame_stays_as_it_is_and_heat_shows_only_where_it_is():
    picture = scenes.frame(0)
    heatmap = np.random.default_rng(0).uniform(0.8, 1.4, (12, 16)).astype(np.float32)
    assert (with_heatmap(picture, heatmap, typical=1, threshold=2) == picture).all()

    heatmap[2:4, 2:4] = 3
    changed = (with_heatmap(picture, heatmap, typical=1, threshold=2) != picture).any(axis=2)
    assert changed[22:38, 22:38].all()
    assert not changed[50:].any()
    assert not changed[:, 50:].any()
