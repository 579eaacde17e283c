import os
import subprocess
import sys

import numpy as np
import pytest

import scenes
from cellwarden.cell.exposure import expose
from cellwarden.errors import InputError
from cellwarden.inference import networks
from cellwarden.inference.encoders import Stages, pretrained
from cellwarden.inference.networks import CpuNetwork, TorchNetwork, trace
from cellwarden.inference.precision import keeps_verdicts, lowest_precision
from cellwarden.inference.weights import DEFAULT_TAGS, WEIGHTS_FOLDER, weights_file

PICTURE = expose(scenes.frame(0, "ko")[:96, :128], None)


@pytest.fixture(scope="module")
def stages():
    return Stages.pretrained("resnet18", (4, 8, 16))


@pytest.fixture(scope="module")
def graph(stages):
    return stages.graph(96, 128)


def error(maps, reference):
    pairs = zip(maps, reference, strict=True)
    return max(np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in pairs)


def test_every_path_gives_timm_s_features(stages, graph):
    module = pretrained("resnet18", features_only=True, out_indices=(1, 2, 3))
    reference = TorchNetwork(module, "cpu")(PICTURE)
    assert error(CpuNetwork(graph)(PICTURE), reference) < 1e-4
    assert error(TorchNetwork(stages.module(), "cpu")(PICTURE), reference) < 1e-6
    assert error(CpuNetwork(trace(module, PICTURE.shape))(PICTURE), reference) < 1e-4


def test_the_default_tags_are_timm_s():
    import timm

    assert {name: timm.get_pretrained_cfg(name).tag for name in DEFAULT_TAGS} == DEFAULT_TAGS


def test_int8_stays_near_full_precision_and_survives_saving(graph, tmp_path):
    low = CpuNetwork.lowered(graph, "int8", [PICTURE])
    assert 0 < error(low(PICTURE), CpuNetwork(graph)(PICTURE)) < 0.15
    low.save(tmp_path / "net.xml")
    assert error(CpuNetwork.load(tmp_path / "net.xml", "int8")(PICTURE), low(PICTURE)) == 0


def test_a_cpu_without_bf16_runs_at_full_precision(graph, monkeypatch):
    monkeypatch.setattr(networks, "cpu_precisions", lambda: ["int8", "f32"])
    assert error(CpuNetwork(graph, "bf16")(PICTURE), CpuNetwork(graph)(PICTURE)) == 0


@pytest.mark.parametrize(("faithful", "chosen"), [(True, "int8"), (False, "f32")])
def test_a_low_precision_is_used_only_if_faithful(graph, faithful, chosen):
    assert lowest_precision(graph, [PICTURE], lambda _: faithful).precision == chosen


@pytest.mark.parametrize(
    ("score", "reference", "kept"),
    [(9, 3, True), (1.99, 2.01, True), (1.5, 2.5, False), (2.5, 1.5, False), (np.nan, 1, False)],
)
def test_only_a_borderline_verdict_may_flip(score, reference, kept):
    assert keeps_verdicts(np.array([score]), np.array([reference]), threshold=2, normal=1) is kept


def test_weights_come_from_the_named_folder_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setenv(WEIGHTS_FOLDER, str(tmp_path))
    with pytest.raises(InputError, match=r"holds no resnet18\.a1_in1k\.safetensors"):
        weights_file("resnet18")
    (tmp_path / "resnet18.a1_in1k.safetensors").write_text("no weights")
    with pytest.raises(InputError, match="not a readable safetensors"):
        Stages.pretrained("resnet18", (4,))


def test_a_failed_download_says_how_to_work_offline(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", unreachable)
    with pytest.raises(InputError, match=WEIGHTS_FOLDER):
        weights_file("resnet18")


@pytest.mark.parametrize("name", ["resnet19", "", "hf-hub:owner/name", "resnet18./x"])
def test_an_unknown_encoder_is_refused(name):
    with pytest.raises(InputError, match="no pretrained model"):
        weights_file(name)


def test_openvino_has_no_telemetry_to_send(tmp_path):
    code = (
        "from cellwarden.inference.runtime import ov\n"
        "from openvino.tools.ovc.telemetry_utils import tm\n"
        "assert tm.__name__.endswith('telemetry_stub')"
    )
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"HOME": str(tmp_path)}, check=True
    )
    assert not (tmp_path / "intel").exists()
