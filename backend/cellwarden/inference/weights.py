"""Where a timm encoder's pretrained weights come from."""

import os
from pathlib import Path

from cellwarden.errors import InputError

WEIGHTS_FOLDER = "CELLWARDEN_WEIGHTS"
# timm's own default tags, repeated so that these encoders are found without importing it.
DEFAULT_TAGS = {"resnet18": "a1_in1k", "resnet34": "a1_in1k"}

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
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # The cache comes first, since a factory's network may hang and not refuse.
    if isinstance(cached := try_to_load_from_cache(f"timm/{name}", "model.safetensors"), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(f"timm/{name}", "model.safetensors"))
    except Exception as error:  # The client raises its own errors, its HTTP library's and OSError.
        raise InputError(
            f"encoder: the weights of timm/{name} did not download ({type(error).__name__}). "
            f"Offline, put {name}.safetensors in a folder and name it in {WEIGHTS_FOLDER}."
        ) from error
