"""What a pack says of itself."""

from pydantic import BaseModel

FORMAT = 1
MANIFEST, SIGNATURE, AUDIT = "manifest.json", "manifest.sig", "audit.jsonl"
AUDIT_FIELDS = ("seq", "time", "author", "action", "detail", "written", "hash")
# In each run's folder.
SEALED, RESULTS, SIGN_OFF = "sealed.json", "results.parquet", "sign-off.json"


class Listed(BaseModel, frozen=True):
    sha256: str
    bytes: int


class PackedRun(BaseModel, frozen=True):
    name: str
    channel: str
    folder: str
    sign_off: str
    """signed off, out of date, or not signed off."""


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT
    made: str
    by: str
    audit_head: str
    """The hash of the audit log's last entry."""
    runs: list[PackedRun]
    files: dict[str, Listed]
