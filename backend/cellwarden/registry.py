"""The channels and their models, by name. A model's module loads only when it is asked for."""

from dataclasses import dataclass
from pkgutil import resolve_name

from cellwarden.errors import InputError
from cellwarden.models import Model


@dataclass(frozen=True)
class Channel:
    question: str
    models: dict[str, str]
    """Name to class. The first is the default."""
    labelled_by_boxes: bool = False
    """Its frames have boxes and no label of their own."""

    @property
    def default_model(self) -> str:
        if not self.models:
            raise InputError("This channel has no model: its frames can be labelled and exported.")
        return next(iter(self.models))


CHANNELS = {
    "cell": Channel(
        "Is a person or a foreign thing in the cell?",
        {
            "patch-memory": "cellwarden.cell.patch_memory.model:PatchMemory",
            "contrastive": "cellwarden.cell.contrastive.model:Contrastive",
            "hybrid": "cellwarden.cell.contrastive.hybrid:Hybrid",
        },
    ),
    "thermal": Channel("Where are people and robots?", {}, labelled_by_boxes=True),
}


def get_channel(name: str) -> Channel:
    if name not in CHANNELS:
        raise InputError(f"No channel is named '{name}'. Channels: {', '.join(CHANNELS)}.")
    return CHANNELS[name]


def get_model(channel: str, name: str) -> type[Model]:
    models = get_channel(channel).models
    if name not in models:
        raise InputError(f"'{channel}' has no model named '{name}'. Models: {', '.join(models)}.")
    return resolve_name(models[name])
