"""Where an encoder's pretrained weights come from."""

import os
from collections.abc import Sequence
from pathlib import Path

from cellwarden.errors import InputError

WEIGHTS_FOLDER = "CELLWARDEN_WEIGHTS"
# timm's own default tags, repeated so that these encoders are found without importing it.
DEFAULT_TAGS = {"resnet18": "a1_in1k", "resnet34": "a1_in1k"}
_ANSWER_S = 20

# The hub's client reads this once, as it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def tagged(encoder: str) -> str:
    """The name with its weights' tag: resnet18 gives resnet18.a1_in1k."""
    if encoder in DEFAULT_TAGS:
        return f"{encoder}.{DEFAULT_TAGS[encoder]}"
    if encoder.partition(".")[0] in DEFAULT_TAGS and encoder.replace(".", "_", 1).isidentifier():
        return encoder
    import timm

    names = timm.list_pretrained()
    if encoder in names:
        return encoder
    if any(name.partition(".")[0] == encoder for name in names):
        return f"{encoder}.{timm.get_pretrained_cfg(encoder).tag}"  # type: ignore[union-attr]
    raise InputError(f"encoder: timm has no pretrained model named {encoder!r}. Try resnet18.")


def weights_file(encoder: str) -> Path:
    """The encoder's safetensors: from the weights folder if one is named, else from the hub."""
    name = tagged(encoder)
    if folder := os.environ.get(WEIGHTS_FOLDER):
        places = [f"{name}.safetensors", f"{name}/model.safetensors", f"{encoder}.safetensors"]
        for place in places:
            if (path := Path(folder, place)).is_file():
                return path
        raise InputError(f"{WEIGHTS_FOLDER}: {folder} holds no {places[0]}.")
    return _from_hub(f"timm/{name}", "model.safetensors", f"{name}.safetensors")


def model_files(repository: str, files: Sequence[str]) -> list[Path]:
    """Of any model on the hub: from its own folder in the weights folder, if one is named."""
    own = repository.rpartition("/")[2]
    if folder := os.environ.get(WEIGHTS_FOLDER):
        if missing := [file for file in files if not Path(folder, own, file).is_file()]:
            raise InputError(f"{WEIGHTS_FOLDER}: {folder} holds no {own}/{missing[0]}.")
        return [Path(folder, own, file) for file in files]
    return [_from_hub(repository, file, f"{own}/{file}") for file in files]


def _from_hub(repository: str, file: str, offline: str) -> Path:
    import huggingface_hub as hub

    try:
        # The cache comes first, since a factory's network may hang and not refuse.
        if isinstance(cached := hub.try_to_load_from_cache(repository, file), str):
            return Path(cached)
        # One try: with no network, the download itself would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, file), timeout=_ANSWER_S)
        return Path(hub.hf_hub_download(repository, file))
    except Exception as error:  # The client raises its own errors, its HTTP library's and OSError.
        raise InputError(
            f"encoder: the weights of {repository} did not download ({type(error).__name__}). "
            f"Offline, put {offline} in a folder and name it in {WEIGHTS_FOLDER}."
        ) from error
