"""What an import did."""

from dataclasses import dataclass, field

from cellwarden.prose import counted, label_name


@dataclass(frozen=True)
class Imported:
    dataset: str
    version: int
    added: int
    already_there: int
    relabelled: int = 0
    """Frames that were there already, and took the label that came with this import."""
    labels: dict[str, int] = field(default_factory=dict)
    """Of the frames added; those with no label count under ''."""
    boxes: dict[str, int] = field(default_factory=dict)
    """On the frames added, by class."""
    derived: int = 0
    """Frames added whose label follows from their boxes, or from their having none."""
    annotations: int = 0
    """New ones from Label Studio."""
    passed_over: tuple[str, ...] = ()
    """Files of other kinds."""
    missing: tuple[str, ...] = ()
    """The places of labels that were skipped, since their pictures were not there."""
    unit: str = "frame"
    """What is counted."""
    notes: tuple[str, ...] = ()
    """What else the user should know, a sentence each."""
    channel: str = "cell"

    @property
    def summary(self) -> str:
        kinds = ", ".join(
            f"{n:,} {label_name(label or None, self.channel)}" for label, n in self.labels.items()
        )
        added = counted(self.added, self.unit)
        said = [f"Added {added} to '{self.dataset}'{kinds and ': '}{kinds}."]
        if self.boxes:
            said.append(f"Boxes: {', '.join(f'{n:,} {name}' for name, n in self.boxes.items())}.")
        if self.derived:
            said.append(
                f"The label of {counted(self.derived, 'frame')} follows from the boxes: "
                "a person is Ko, and an empty list is Ok."
            )
        if self.already_there:
            relabelled = f", and {self.relabelled:,} took a new label" if self.relabelled else ""
            said.append(f"{self.already_there:,} were there already{relabelled}.")
        if self.annotations:
            said.append(f"Took {counted(self.annotations, 'annotation')} from Label Studio.")
        if self.missing:
            skipped = counted(len(self.missing), "label")
            said.append(f"Skipped {skipped} with no picture, such as {self.missing[0]}.")
        if self.passed_over:
            others = counted(len(self.passed_over), "other file")
            said.append(f"Passed over {others}, such as {self.passed_over[0]}.")
        return " ".join([*said, *self.notes])
