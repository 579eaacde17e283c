"""Commands on who may sign in, and what they may reach."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cellwarden.errors import InputError
from cellwarden.roles import Role
from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_table

commands = typer.Typer()
accounts = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Who may sign in to the dashboard."
)
commands.add_typer(accounts, name="accounts")


@accounts.command("list")
def list_(context: typer.Context, as_json: AsJson = False) -> None:
    """List the accounts."""
    from cellwarden.access.accounts import get_access

    listed = [
        {"name": a.name, "roles": a.roles, "signs_in_by": "password" if a.password_hash else "OIDC"}
        for a in get_access(open_workspace(context)).accounts.values()
    ]
    rows = ([a["name"], ", ".join(a["roles"]), a["signs_in_by"]] for a in listed)
    print_json(listed) if as_json else print_table(["Name", "Roles", "Signs in by"], rows)


@accounts.command("set")
def set_(
    context: typer.Context,
    name: str,
    role: Annotated[list[str] | None, typer.Option(help=f"Repeatable: {', '.join(Role)}.")] = None,
    password: Annotated[
        bool, typer.Option("--password", help="Ask for a new password, for an account that exists.")
    ] = False,
    oidc: Annotated[bool, typer.Option("--oidc", help="A new account with no password.")] = False,
) -> None:
    """Add an account, or change its roles. The password is asked for, or piped in as one line."""
    from cellwarden.access.accounts import get_access, set_account

    workspace, typed = open_workspace(context), None
    if password or not (oidc or get_access(workspace).account(name)):
        typed = (
            typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
            if sys.stdin.isatty()
            else sys.stdin.readline(4096).rstrip("\r\n")
        )
    account = set_account(workspace, name, role or None, typed)
    print(f"'{account.name}' is {', '.join(account.roles)}.")


@accounts.command()
def remove(context: typer.Context, name: str) -> None:
    """Remove an account. What the person wrote keeps their name."""
    from cellwarden.access.accounts import remove_account

    remove_account(open_workspace(context), name)


@accounts.command()
def folders(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(help="The whole list.")] = None,
    none: Annotated[bool, typer.Option("--none", help="Allow only uploads.")] = False,
) -> None:
    """Show or set the server's folders that signed-in users may import from and export to."""
    from cellwarden.access.accounts import allow_folders, get_access

    workspace = open_workspace(context)
    if paths or none:
        allow_folders(workspace, paths or ())
    print("\n".join(map(str, get_access(workspace).folders)) or "No folder is allowed.")


@accounts.command("oidc")
def provider(
    context: typer.Context,
    issuer: Annotated[str, typer.Argument(help="Its https:// address, or 'off'.")],
    client_id: str = "",
    claim: Annotated[str, typer.Option(help="The claim that is an account's name.")] = "email",
) -> None:
    """Let people sign in through an OIDC provider. Its secret is CELLWARDEN_OIDC_SECRET."""
    from cellwarden.access.accounts import Provider, set_provider

    if issuer != "off" and not client_id:
        raise InputError("Give the --client-id that the provider knows Cellwarden by.")
    chosen = None if issuer == "off" else Provider(issuer=issuer, client_id=client_id, claim=claim)
    set_provider(open_workspace(context), chosen)
