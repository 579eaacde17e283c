"""Training one contrastive encoder within a budget, from footage to stored latents."""

import time
from collections.abc import Sequence

import numpy as np
import torch

from cellwarden.cell.contrastive.anchors import FEWEST, Anchor, Anchors, plan_anchors
from cellwarden.cell.contrastive.augmentation import Augmenter, fingerprint, read_cutouts
from cellwarden.cell.contrastive.carving import Sets, labelled
from cellwarden.cell.contrastive.clock import Clock
from cellwarden.cell.contrastive.examples import Examples
from cellwarden.cell.contrastive.greyscale import Greyscale
from cellwarden.cell.contrastive.latent_encoder import LatentEncoder, Manifest, watched_places
from cellwarden.cell.contrastive.learning import Learning
from cellwarden.cell.contrastive.schedule import Outcome
from cellwarden.cell.contrastive.settings import ContrastiveSettings
from cellwarden.cell.contrastive.siamese import Cues, Head, Trunk
from cellwarden.cell.creeping import Creep
from cellwarden.errors import InputError
from cellwarden.inference.devices import has_cuda
from cellwarden.inference.networks import CpuNetwork, TorchNetwork, trace
from cellwarden.items import KO, OK
from cellwarden.models import Footage
from cellwarden.progress import Progress

# The most that the mixture's and the threshold's frames may take, of the time left after loading.
_FOR_ANCHORS = 0.25
_TRIAL_FRAMES = 5


class Training:
    def __init__(self, footage: Footage, settings: ContrastiveSettings, progress: Progress) -> None:
        self._footage, self._settings, self._progress = footage, settings, progress
        self._sets = Sets.carve(footage.frames)
        self._ko = len(labelled(self._sets.train, KO)) * (settings.people != "pasted")
        if settings.people == "real" and not self._ko:
            raise InputError("people: 'real' needs Ko frames in the train split. Choose 'pasted'.")
        self._cutouts = read_cutouts(settings.cutouts)
        self._greyscale = Greyscale.choose(footage, settings)
        self._framing = self._greyscale.framing
        self._creep = Creep.of(self._framing, labelled(self._sets.train, OK), footage.read)

    def run(self, clock: Clock) -> LatentEncoder:
        with torch.random.fork_rng():
            torch.manual_seed(self._settings.seed)
            return self._run(clock)

    def _run(self, clock: Clock) -> LatentEncoder:
        settings, framing = self._settings, self._framing
        self._progress.step(f"Loading {settings.encoder}")
        trunk = Trunk(settings.encoder, settings.head, framing.width, framing.height, fresh=True)
        started = time.monotonic()
        # Also if it is yet to change: an encoder that cannot be compiled should fail at the start.
        compiled = self._compile(trunk)
        compiling_s = (time.monotonic() - started) * (0.1 if settings.frozen else 1.5)
        contrast, pass_s = self._try_out(compiled)
        plan = plan_anchors(self._sets)
        for_learning = clock.sparing(compiling_s, 0.5).sparing(pass_s * len(plan), _FOR_ANCHORS)

        _, places, channels = compiled.shapes[0]
        head = Head(settings.head, places, channels)
        read, smallest = self._footage.read, settings.smallest_object
        augmenter = Augmenter(read, self._greyscale, self._creep, smallest, self._cutouts)
        learning = Learning(
            Examples(augmenter, framing, settings),
            self._sets,
            head,
            "cuda" if has_cuda() else "cpu",
            np.random.default_rng(settings.seed),
            self._progress,
        )
        if settings.frozen:
            network = TorchNetwork(trunk) if has_cuda() else compiled
            outcome = learning.head_alone(network, places * channels, for_learning)
        else:
            outcome = learning.whole(trunk, for_learning)

        self._progress.step(f"Compiling {settings.encoder}")
        both = torch.nn.ModuleDict({"trunk": trunk, "head": head}).cpu().eval()
        cues = Cues(head, torch.from_numpy(watched_places(framing)))
        manifest = Manifest(
            settings=settings,
            cutouts=fingerprint(self._cutouts),
            width=framing.width,
            height=framing.height,
            contrast=contrast,
            main_axis=int(outcome.latents.var(0).argmax()),
            epochs=outcome.epochs,
            facts=self._facts(outcome, learning.copies),
        )
        encoder = LatentEncoder(
            manifest,
            self._greyscale,
            {key: value.contiguous().numpy() for key, value in both.state_dict().items()},
            compiled if settings.frozen else self._compile(trunk),
            CpuNetwork(trace(cues, compiled.shapes[0])),
            Anchors.of([], []),
        )
        encoder.anchors = self._anchors(encoder, plan, clock)
        in_full = outcome.on_time and len(encoder.anchors.keys) == len(plan)
        manifest.facts["Ended by"] = "its epochs" if in_full else "the clock"
        return encoder

    def _compile(self, trunk: Trunk) -> CpuNetwork:
        try:
            return CpuNetwork(trace(trunk, [1, 1, self._framing.height, self._framing.width]))
        except Exception as error:  # The tracer and the converter share no kind of error.
            name, cause = self._settings.encoder, str(error).strip().partition("\n")[0]
            raise InputError(f"encoder: {name} cannot be compiled: {cause}") from error

    def _try_out(self, trunk: CpuNetwork) -> tuple[float, float]:
        """The footage's contrast, and the seconds that a frame takes on this machine just now."""
        ok, contrasts, seconds = labelled(self._sets.train, OK), [], []
        for frame in ok[:: -(-len(ok) // _TRIAL_FRAMES)]:
            started = time.monotonic()
            view = self._framing.view(self._footage.read(frame))
            trunk(
                self._greyscale(self._creep.disturbed(view, np.random.default_rng(0)))[None, None]
            )
            contrasts.append(self._framing.contrast(view))
            seconds.append(time.monotonic() - started)
        return float(np.median(contrasts)), 1.2 * float(np.median(seconds))

    def _anchors(self, encoder: LatentEncoder, plan: Sequence[Anchor], clock: Clock) -> Anchors:
        """Through the compiled encoder, so that the threshold is set on what is deployed."""
        latents = []
        for anchor in self._progress.track(f"Placing held-out frames by {encoder.name}", plan):
            view = self._framing.view(self._footage.read(anchor.frame))
            if anchor.copy:
                view = self._creep.disturbed(view, np.random.default_rng(anchor.copy))
            latents.append(encoder.latent(self._greyscale(view)))
            if len(latents) >= FEWEST and clock.is_up:
                break
        return Anchors.of(plan[: len(latents)], latents)

    def _facts(self, outcome: Outcome, copies: int) -> dict[str, str | int | float]:
        sets, pasted = self._sets, "generated figures"
        if self._cutouts:
            pasted = f"{len(self._cutouts)} own cut-outs, SHA-256 {fingerprint(self._cutouts)}"
        return {
            "Resolution": f"{self._framing.width}×{self._framing.height}",
            "Ok frames learned": len(labelled(sets.train, OK)),
            "Ko frames learned": self._ko,
            "Pasted people": "none" if self._settings.people == "real" else pasted,
            "Validation frames": len(sets.val),
            "Supplementary frames": len(sets.supplementary),
            "Augmented copies": copies,
            "Epochs": outcome.epochs,
            "Best epoch": outcome.best_epoch,
            "Validation loss": float(f"{outcome.loss:.4g}"),
        }
