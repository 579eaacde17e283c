"""What the page around the live panel shows. The page is drawn again when this changes."""

from cellwarden.monitor import door
from cellwarden.monitor.clips import clips_stamp
from cellwarden.workspace.folder import Workspace


def around_of(workspace: Workspace) -> str:
    return repr((workspace.stamp(), clips_stamp(workspace.folder), sorted(door.running(workspace))))
