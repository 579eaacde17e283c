"""The paper's equation 1, on trees laid out as arrays."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from cellwarden import models
from cellwarden.signals.detector import Floats, Readings
from cellwarden.signals.paper.rowwise import RowDetector, RowSettings


class ForestSettings(RowSettings):
    trees: int = Field(100, ge=1, le=2000, title="Trees")
    rows_a_tree: int = Field(256, ge=8, le=8192, title="Rows for each tree")


@dataclass(frozen=True, eq=False)
class IsolationForest(RowDetector):
    """The paper's random trees, which set an unusual row apart in few splits. Scores are 0 to 1.

    The arrays hold the nodes of all trees. A leaf is its own child.
    """

    Settings: ClassVar[type[models.Settings]] = ForestSettings

    roots: NDArray[np.intp]
    sensor: NDArray[np.intp]
    """What a node splits on; for a leaf, what its parent split on."""
    cut: Floats
    children: NDArray[np.intp]
    """(2 * nodes,) Left and right in turn."""
    length: Floats
    """The path to a leaf, over the usual path."""
    depth: int

    @classmethod
    def learn(cls, rows: Floats, scale: tuple[Floats, Floats], settings: ForestSettings) -> Self:
        from sklearn import ensemble

        size = min(settings.rows_a_tree, len(rows))
        forest = ensemble.IsolationForest(
            n_estimators=settings.trees, max_samples=size, random_state=settings.seed
        )
        trees = [estimator.tree_ for estimator in forest.fit(rows).estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        sensors, children, lengths = [], [], []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            leaf = tree.children_left < 0
            sensor = np.zeros(tree.node_count, np.intp)
            sensor[pairs[~leaf]] = tree.feature[~leaf, None]
            sensors.append(np.where(leaf, sensor, tree.feature))
            children.append(root + np.where(leaf[:, None], np.arange(len(leaf))[:, None], pairs))
            lengths.append(tree.compute_node_depths() - 1 + _usual_path(tree.n_node_samples))
        return cls(
            *scale,
            roots,
            np.concatenate(sensors),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate(children).ravel(),
            np.concatenate(lengths) / _usual_path(np.array(size)),
            max(tree.max_depth for tree in trees),
        )

    def read(self, rows: Floats) -> Readings:
        # The trees were grown on 32-bit values.
        values = rows.astype(np.float32).ravel()
        starts = np.arange(0, rows.size, rows.shape[1])[:, None]
        nodes = np.broadcast_to(self.roots, (len(rows), len(self.roots)))
        for _ in range(self.depth):
            right = values.take(starts + self.sensor.take(nodes)) > self.cut.take(nodes)
            nodes = self.children.take(2 * nodes + right)
        lengths = self.length.take(nodes)
        # The split that set a row apart is to blame, the more the sooner it came.
        places = (starts + self.sensor.take(nodes)).ravel()
        blame = np.bincount(places, np.maximum(1 - lengths, 0).ravel(), rows.size)
        return Readings(2 ** -lengths.mean(axis=1), blame.reshape(rows.shape).astype(np.float32))


def _usual_path(rows: NDArray[np.intp]) -> Floats:
    """C(n): the mean depth at which a search fails in a binary tree of n rows."""
    many = np.maximum(rows, 3)
    return np.where(rows > 2, 2 * (np.log(many - 1) + np.euler_gamma - 1 + 1 / many), rows - 1.0)
