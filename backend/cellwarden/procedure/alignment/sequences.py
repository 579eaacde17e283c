"""Telling a line's correct sequences apart."""

import numpy as np

from cellwarden.procedure.alignment.phases import Span
from cellwarden.procedure.alignment.warping import disorders
from cellwarden.procedure.judgement import FEWEST_CYCLES

# Cycles follow different sequences when they are this many times more out of order with each other
# than neighbours usually are. A robot's cycles are all but equal, hence the least that counts.
APART, LEAST_DISORDER = 4.0, 1.0
# With fewer cycles, one that is unlike the others may be ordinary variation.
ENOUGH_TO_DOUBT = 8


def find_sequences(span: Span) -> list[list[int]]:
    """The cycles by the order of their work: the commonest order and its most typical cycle first.

    A cycle whose order too few others share is in none.
    """
    # Here, since scoring has no use for them and they take a while.
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    components = span.components(range(len(span.products)))
    apart = disorders([(track - track.mean(0)) @ components for track in span.products])
    usual = max(LEAST_DISORDER, np.median(np.sort(apart, axis=1)[:, 1]))
    numbers = fcluster(linkage(squareform(apart), "average"), APART * usual, "distance")
    found = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
    # Each must be judged by at least two others of its order.
    kept = [group for group in found if len(group) >= FEWEST_CYCLES]
    if not kept or (len(kept) < len(found) and len(apart) < ENOUGH_TO_DOUBT):
        kept = [np.arange(len(apart))]
    ordered = (group[apart[np.ix_(group, group)].sum(1).argsort()].tolist() for group in kept)
    return sorted(ordered, key=len, reverse=True)
