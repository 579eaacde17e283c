"""The people who may sign in. Each change is in the audit log; no password is."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from argon2 import PasswordHasher
from filelock import FileLock
from pydantic import BaseModel, Field

from cellwarden.access.loopback import is_loopback
from cellwarden.errors import InputError
from cellwarden.items import clean_name
from cellwarden.roles import Role
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger
from cellwarden.workspace.secrets import keep_secret, secret_path

_FILE, _NEXT = "accounts", "accounts-next"
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1024
HASHER = PasswordHasher()


class Account(BaseModel, frozen=True):
    name: str
    roles: tuple[Role, ...]
    password_hash: str | None = Field(default=None, repr=False)
    """None for someone who signs in through the provider."""


class Provider(BaseModel, frozen=True):
    """An OpenID Connect provider. Its client secret comes from the environment."""

    issuer: str
    client_id: str
    claim: str = "email"
    """The claim of the ID token that is an account's name."""


class Access(BaseModel, frozen=True):
    accounts: dict[str, Account] = {}
    """By name, with letter case folded."""
    folders: tuple[Path, ...] = ()
    """Where signed-in users may name files of the server."""
    provider: Provider | None = None

    def account(self, name: str) -> Account | None:
        return self.accounts.get(" ".join(name.split()).casefold())


_CHANGES = Ledger("access", Access)


def get_access(workspace: Workspace) -> Access:
    """From a file of its own, so that no request waits for the database."""
    path = secret_path(workspace, _FILE)
    try:
        return _parsed(path.read_bytes())
    except FileNotFoundError:
        return Access()


@lru_cache(4)
def _parsed(stored: bytes) -> Access:
    return Access.model_validate_json(stored)


def set_account(
    workspace: Workspace,
    name: str,
    roles: Iterable[str] | None = None,
    password: str | None = None,
) -> Account:
    """Add an account, or change its roles or its password. What is None stays as it is."""
    name, hashed = clean_name(name, "user"), None if password is None else _hashed(password)
    given = None if roles is None else _roles(roles)

    def change(access: Access) -> Access:
        old = access.account(name)
        if not old and not given:
            raise InputError(f"'{name}' is new, and needs a role: {', '.join(Role)}.")
        if not old and not hashed and not access.provider:
            raise InputError(f"'{name}' needs a password, since no OIDC provider is set.")
        new = old or Account(name=name, roles=())
        update = {"roles": given or new.roles, "password_hash": hashed or new.password_hash}
        accounts = access.accounts | {name.casefold(): new.model_copy(update=update)}
        return access.model_copy(update={"accounts": accounts})

    detail = {"account": name, "roles": given, "new password": bool(hashed)}
    return _change(workspace, "set account", detail, change).accounts[name.casefold()]


def remove_account(workspace: Workspace, name: str) -> None:
    """What the person wrote keeps their name."""

    def change(access: Access) -> Access:
        if not (gone := access.account(name)):
            raise InputError(f"No account is named '{name}'.")
        kept = {key: account for key, account in access.accounts.items() if account != gone}
        return access.model_copy(update={"accounts": kept})

    _change(workspace, "set account", {"account": name, "removed": True}, change)


def allow_folders(workspace: Workspace, folders: Iterable[str | Path]) -> None:
    """The whole list, in place of the last."""
    resolved = tuple(Path(folder).expanduser().resolve() for folder in folders)
    if missing := next((folder for folder in resolved if not folder.is_dir()), None):
        raise InputError(f"{missing}: no such folder.")
    detail = {"folders": list(map(str, resolved))}
    _change(workspace, "set access", detail, lambda a: a.model_copy(update={"folders": resolved}))


def set_provider(workspace: Workspace, provider: Provider | None) -> None:
    if provider:
        url = urlsplit(provider.issuer)
        secure = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.hostname or ""))
        if not secure or not url.hostname or url.username:
            raise InputError("The issuer must be an https:// address, with no user in it.")
    detail = {"provider": provider and provider.issuer}
    _change(workspace, "set access", detail, lambda a: a.model_copy(update={"provider": provider}))


def _change(
    workspace: Workspace,
    action: str,
    detail: Mapping[str, object],
    change: Callable[[Access], Access],
) -> Access:
    """The change takes effect only once it is in the record."""
    with FileLock(workspace.folder / "accounts.lock"):
        with workspace.write(action) as write:
            before = get_access(workspace)
            after = change(before)
            if (before.accounts or after.accounts) and not any(
                Role.ADMIN in account.roles for account in after.accounts.values()
            ):
                raise InputError(
                    "A workspace with accounts needs an admin: the first account is one."
                )
            public = {
                k: a.model_copy(update={"password_hash": None}) for k, a in after.accounts.items()
            }
            _CHANGES.put(write, {"access": after.model_copy(update={"accounts": public})})
            write.detail = dict(detail)
            keep_secret(workspace, _NEXT, after.model_dump_json().encode())
        secret_path(workspace, _NEXT).replace(secret_path(workspace, _FILE))
    return after


def _roles(names: Iterable[str]) -> tuple[Role, ...]:
    asked = {name.strip().lower() for name in names}
    if not asked or not asked <= set(Role):
        raise InputError(f"Give one or more of these roles: {', '.join(Role)}.")
    return tuple(role for role in Role if role in asked)


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    return HASHER.hash(password)
