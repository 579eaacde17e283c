"""Cellwarden: safety monitors for places where people and robots work together.

The names below load on first use, so that `import cellwarden` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cellwarden.analysis.checking import check_data as check_data
    from cellwarden.analysis.comparing import compare as compare
    from cellwarden.analysis.comparing import prepare_comparison as prepare_comparison
    from cellwarden.analysis.explaining import check_explanations as check_explanations
    from cellwarden.analysis.explaining import explain as explain
    from cellwarden.analysis.latents import latent_spaces as latent_spaces
    from cellwarden.analysis.lineup import prepare_lineup as prepare_lineup
    from cellwarden.analysis.pairs import pair_matrix as pair_matrix
    from cellwarden.analysis.surveying import survey as survey
    from cellwarden.cluster.spreading import on_cluster as on_cluster
    from cellwarden.errors import InputError as InputError
    from cellwarden.evaluating import evaluate as evaluate
    from cellwarden.evidence.case import safety_case as safety_case
    from cellwarden.evidence.overview import overview as overview
    from cellwarden.evidence.pack.verifying import verify_pack as verify_pack
    from cellwarden.evidence.pack.writing import write_pack as write_pack
    from cellwarden.evidence.signoffs import sign_off as sign_off
    from cellwarden.evidence.sweep import sweep as sweep
    from cellwarden.hazards.consistency import check_hazards as check_hazards
    from cellwarden.hazards.deciding import decide_estimate as decide_estimate
    from cellwarden.hazards.experiments import run_experiments as run_experiments
    from cellwarden.hazards.register import edit_register as edit_register
    from cellwarden.hazards.register import hazard_history as hazard_history
    from cellwarden.hazards.register import list_hazards as list_hazards
    from cellwarden.hazards.scoring import estimate_risk as estimate_risk
    from cellwarden.importing.files import import_files as import_files
    from cellwarden.masking import set_mask as set_mask
    from cellwarden.monitor.guarding import guard as guard
    from cellwarden.monitor.record import live_record as live_record
    from cellwarden.monitor.setups import Setup as Setup
    from cellwarden.procedure.cutting import cut_recording as cut_recording
    from cellwarden.procedure.cutting import suggest_cuts as suggest_cuts
    from cellwarden.procedure.cycles import list_cycles as list_cycles
    from cellwarden.procedure.spans import compare_spans as compare_spans
    from cellwarden.procedure.steps import name_steps as name_steps
    from cellwarden.scoring import Monitor as Monitor
    from cellwarden.scoring import score as score
    from cellwarden.signals.contamination import study_sensors as study_sensors
    from cellwarden.signals.stretches import choose_sensors as choose_sensors
    from cellwarden.signals.stretches import label_interval as label_interval
    from cellwarden.splitting import move_recording as move_recording
    from cellwarden.splitting import split_again as split_again
    from cellwarden.thermal.clever_hans import clever_hans as clever_hans
    from cellwarden.thermal.layout import get_layout as get_layout
    from cellwarden.thermal.layout import set_layout as set_layout
    from cellwarden.thermal.paper_split import try_paper_split as try_paper_split
    from cellwarden.training import train as train
    from cellwarden.workspace.backups import backup as backup
    from cellwarden.workspace.backups import restore as restore
    from cellwarden.workspace.erasing import erase_recording as erase_recording
    from cellwarden.workspace.folder import Workspace as Workspace
    from cellwarden.workspace.verifying import verify as verify

_HOMES = {
    "InputError": "errors",
    "Monitor": "scoring",
    "Setup": "monitor.setups",
    "Workspace": "workspace.folder",
    "backup": "workspace.backups",
    "check_data": "analysis.checking",
    "check_explanations": "analysis.explaining",
    "check_hazards": "hazards.consistency",
    "choose_sensors": "signals.stretches",
    "clever_hans": "thermal.clever_hans",
    "compare": "analysis.comparing",
    "compare_spans": "procedure.spans",
    "cut_recording": "procedure.cutting",
    "decide_estimate": "hazards.deciding",
    "edit_register": "hazards.register",
    "erase_recording": "workspace.erasing",
    "estimate_risk": "hazards.scoring",
    "evaluate": "evaluating",
    "explain": "analysis.explaining",
    "get_layout": "thermal.layout",
    "hazard_history": "hazards.register",
    "guard": "monitor.guarding",
    "import_files": "importing.files",
    "label_interval": "signals.stretches",
    "latent_spaces": "analysis.latents",
    "list_cycles": "procedure.cycles",
    "list_hazards": "hazards.register",
    "live_record": "monitor.record",
    "move_recording": "splitting",
    "name_steps": "procedure.steps",
    "on_cluster": "cluster.spreading",
    "overview": "evidence.overview",
    "pair_matrix": "analysis.pairs",
    "prepare_comparison": "analysis.comparing",
    "prepare_lineup": "analysis.lineup",
    "restore": "workspace.backups",
    "run_experiments": "hazards.experiments",
    "safety_case": "evidence.case",
    "score": "scoring",
    "set_layout": "thermal.layout",
    "set_mask": "masking",
    "sign_off": "evidence.signoffs",
    "split_again": "splitting",
    "study_sensors": "signals.contamination",
    "suggest_cuts": "procedure.cutting",
    "survey": "analysis.surveying",
    "sweep": "evidence.sweep",
    "train": "training",
    "try_paper_split": "thermal.paper_split",
    "verify": "workspace.verifying",
    "verify_pack": "evidence.pack.verifying",
    "write_pack": "evidence.pack.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cellwarden' has no attribute {name!r}")
    return getattr(import_module(f"cellwarden.{_HOMES[name]}"), name)
