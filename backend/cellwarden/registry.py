"""The channels and their models, by name. A module loads only when it is asked for."""

from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from cellwarden.errors import InputError

if TYPE_CHECKING:
    from cellwarden import parts
    from cellwarden.models import Model


@dataclass(frozen=True)
class Channel:
    name: str
    """Also its package, which holds the modules of `cellwarden.parts`."""
    question: str
    unit: str
    """What one verdict is about."""
    models: dict[str, str]
    """Name to class. The first is the default."""
    alarm_settings: tuple[str, ...] = ()
    """The fields of `AlarmSettings` that its training heeds."""
    labelled_by_boxes: bool = False
    """Its frames have boxes and no label of their own."""
    tables: bool = False
    """Its data is tables, not pictures."""
    exported_ledgers: tuple[str, ...] = ()
    """Its records that an export of frames carries along."""
    own_splits: bool = False
    """It deals out its frames to the splits by itself."""
    live: bool = True
    """It can guard a line."""

    @property
    def default_model(self) -> str:
        return next(iter(self.models))

    @property
    def training(self) -> "parts.Training":
        return self._part("training")

    @property
    def scoring(self) -> "parts.Scoring":
        return self._part("scoring")

    @property
    def evaluating(self) -> "parts.Evaluating":
        return self._part("evaluating")

    @property
    def tallying(self) -> "parts.Tallying":
        return self._part("tallying")

    @property
    def exchange(self) -> "parts.Exchange":
        return self._part("exchange")

    @property
    def splitting(self) -> "parts.Splitting":
        return self._part("splitting")

    def _part(self, module: str) -> Any:
        return import_module(f"cellwarden.{self.name}.{module}")


CELL = Channel(
    "cell",
    "Is a person or a foreign thing in the cell?",
    "frame",
    {
        "patch-memory": "cellwarden.cell.patch_memory.model:PatchMemory",
        "contrastive": "cellwarden.cell.contrastive.model:Contrastive",
        "hybrid": "cellwarden.cell.contrastive.hybrid:Hybrid",
    },
    alarm_settings=("false_alarm_rate", "false_stops_per_hour", "longest_delay_s", "fps"),
)
THERMAL = Channel(
    "thermal",
    "Where are people and robots, and how close?",
    "frame",
    {
        "fast-detector": "cellwarden.thermal.fast.model:FastDetector",
        "faster-rcnn": "cellwarden.thermal.rcnn.model:FasterRcnn",
        "yolo": "cellwarden.thermal.yolo.model:Yolo",
    },
    alarm_settings=("fps",),
    labelled_by_boxes=True,
)
PROCEDURE = Channel(
    "procedure",
    "Was a step missed, swapped or left unfinished?",
    "cycle",
    {
        "cycle-alignment": "cellwarden.procedure.alignment.model:CycleAlignment",
        "convlstm": "cellwarden.procedure.convlstm.model:ConvLstm",
    },
    own_splits=True,
    exported_ledgers=("cellwarden.procedure.cycles:CUTS", "cellwarden.procedure.steps:STEPS"),
)
SIGNALS = Channel(
    "signals",
    "Is this movement unlike normal work?",
    "row",
    {
        "windowed": "cellwarden.signals.windowed.model:Windowed",
        "isolation-forest": "cellwarden.signals.paper.isolation_forest:IsolationForest",
        "one-class-svm": "cellwarden.signals.paper.one_class_svm:OneClassSvm",
        "mahalanobis": "cellwarden.signals.paper.mahalanobis:Mahalanobis",
    },
    alarm_settings=("false_alarm_rate", "longest_delay_s"),
    tables=True,
)
HAZARDS = Channel(
    "hazards",
    "What risk index did like hazards get?",
    "hazard",
    {
        "precedent": "cellwarden.hazards.precedent.model:Precedent",
        "lstm": "cellwarden.hazards.paper.model:Lstm",
        "bilstm": "cellwarden.hazards.paper.model:BiLstm",
        "cnn": "cellwarden.hazards.paper.model:Cnn",
    },
    tables=True,
    live=False,
)
CHANNELS = {channel.name: channel for channel in (CELL, THERMAL, PROCEDURE, SIGNALS, HAZARDS)}
WITH_FRAMES = tuple(name for name, channel in CHANNELS.items() if not channel.tables)


def get_channel(name: str) -> Channel:
    if name not in CHANNELS:
        raise InputError(f"No channel is named '{name}'. Channels: {', '.join(CHANNELS)}.")
    return CHANNELS[name]


def get_model(channel: str, name: str) -> "type[Model]":
    models = get_channel(channel).models
    if name not in models:
        raise InputError(f"'{channel}' has no model named '{name}'. Models: {', '.join(models)}.")
    return resolve_name(models[name])


def require(channels: tuple[str, ...], found: str, name: str, work: str) -> None:
    """Refuse `work` on the dataset or run `name`, unless its channel is among `channels`."""
    if found not in channels:
        raise InputError(f"{work} is for {' or '.join(channels)} data, and '{name}' is {found}.")
