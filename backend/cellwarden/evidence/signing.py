"""The workspace's Ed25519 key, and what it signs."""

import hashlib
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, Field

from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.secrets import keep_secret, secret_path

_KEY = "signing-key"


class Signature(BaseModel, frozen=True, extra="forbid"):
    key: str = Field(pattern="^[0-9a-f]{64}$")
    """The public key."""
    value: str = Field(pattern="^[0-9a-f]{128}$")

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(bytes.fromhex(self.key)).hexdigest()

    def covers(self, data: bytes) -> bool:
        with suppress(InvalidSignature):
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.key))
            key.verify(bytes.fromhex(self.value), data)
            return True
        return False


def sign(workspace: Workspace, data: bytes) -> Signature:
    """The key is made on first use."""
    path = secret_path(workspace, _KEY)
    with workspace.read():
        if not path.exists():
            keep_secret(workspace, _KEY, Ed25519PrivateKey.generate().private_bytes_raw())
    key = Ed25519PrivateKey.from_private_bytes(path.read_bytes())
    return Signature(key=key.public_key().public_bytes_raw().hex(), value=key.sign(data).hex())


def fingerprint(workspace: Workspace) -> str:
    return sign(workspace, b"").fingerprint
