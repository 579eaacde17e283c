"""The admin's forms."""

from functools import partial

import streamlit as st

import cellwarden
from cellwarden.access import accounts
from cellwarden.access.accounts import SHORTEST_PASSWORD, Provider
from cellwarden.roles import Role
from cellwarden_app import served
from cellwarden_app.in_hand import pick_dataset
from cellwarden_app.navigation import link
from cellwarden_app.signin.routes import SECRET_VARIABLE
from cellwarden_app.widgets.actions import done
from cellwarden_app.widgets.errands import attempt, outcome
from cellwarden_app.widgets.files import may_name_paths

_DOES = {
    Role.ANNOTATOR: "labels",
    Role.REVIEWER: "labels and reviews",
    Role.OPERATOR: "watches the line, resets it and marks stops",
    Role.ENGINEER: "imports, trains, sets criteria and runs monitors",
    Role.AUDITOR: "reads everything, raises findings and signs off",
    Role.MANAGER: "reads everything",
    Role.ADMIN: "does what an engineer does, and keeps accounts and data",
}


def accounts_view() -> None:
    access = served.access()
    left, right = st.columns(2, gap="large")
    if access.accounts:
        left.dataframe(
            [
                {
                    "Name": account.name,
                    "Roles": ", ".join(account.roles),
                    "Signs in by": "password" if account.password_hash else "OIDC",
                }
                for account in access.accounts.values()
            ],
            hide_index=True,
        )
    else:
        left.info("The first account is an admin's. From then on, everyone has to sign in.")
    left.markdown("\n".join(f"- **{role.capitalize()}** {does}." for role, does in _DOES.items()))
    with right.form("account", clear_on_submit=True):
        name = st.text_input("Name", help="A new name adds an account; a known one changes it.")
        roles = st.multiselect("Roles", list(Role), [] if access.accounts else [Role.ADMIN])
        password = st.text_input(
            "Password",
            type="password",
            autocomplete="new-password",
            help=f"At least {SHORTEST_PASSWORD} characters. Leave it empty to keep the old one, "
            "or for someone who signs in through OIDC.",
        )
        with st.container(horizontal=True):
            if st.form_submit_button("Save", type="primary"):
                accounts.set_account(served.workspace(), name, roles or None, password or None)
                st.rerun()
            if access.accounts and st.form_submit_button("Remove this account"):
                accounts.remove_account(served.workspace(), name)
                st.rerun()


def access_view() -> None:
    access = served.access()
    left, right = st.columns(2, gap="large")
    with left.form("folders"):
        typed = st.text_area(
            "The server's folders that signed-in users may name, one a line",
            "\n".join(map(str, access.folders)),
            help="For import and export. With none, they can only upload and download.",
        )
        if st.form_submit_button("Save the folders"):
            accounts.allow_folders(
                served.workspace(), filter(None, map(str.strip, typed.splitlines()))
            )
            st.toast("The folders are saved.")
    with right.form("provider"):
        now = access.provider or Provider(issuer="", client_id="")
        issuer = st.text_input(
            "OIDC issuer", now.issuer, placeholder="Empty turns OIDC off"
        ).strip()
        client = st.text_input("Client ID", now.client_id).strip()
        claim = st.text_input("The claim that is an account's name", now.claim).strip()
        st.caption(
            f"The client secret comes from the server's `{SECRET_VARIABLE}`. Register "
            "`https://YOUR-HOST/sign-in/back` as the redirect address."
        )
        if st.form_submit_button("Save the provider"):
            chosen = Provider(issuer=issuer, client_id=client, claim=claim) if issuer else None
            accounts.set_provider(served.workspace(), chosen)
            st.toast("The provider is saved.")


def erase_view() -> None:
    st.caption(
        "This removes a recording's pictures or tables from every dataset, for good. Its names, "
        "labels, scores and hashes stay, so the audit chain still verifies."
    )
    if not served.datasets():
        st.markdown("There is no recording yet.")
        return
    dataset = pick_dataset()
    recordings = list(dict.fromkeys(count.recording for count in served.counts(dataset)))
    with st.form("erase", clear_on_submit=True, width=560):
        recording = st.selectbox("Recording", recordings, None)
        reason = st.text_input("Reason", help="It stays in the record, so name no person in it.")
        sure = st.checkbox("I understand that this cannot be undone")
        if st.form_submit_button("Erase", icon=":material/delete_forever:"):
            if not (recording and sure):
                raise cellwarden.InputError("Choose a recording, and tick the box.")
            erased = cellwarden.erase_recording(served.workspace(), dataset.name, recording, reason)
            served.forget()
            done(erased.summary)


def backup_view() -> None:
    st.caption(
        "A backup is one zip, made while work goes on. It holds the signing key and the password "
        "hashes, so keep it private. `cellwarden -w NEW_FOLDER restore BACKUP.zip` brings it back."
    )
    if not may_name_paths():
        link("people", "First allow a folder of the server to hold it", view="Folders and OIDC")
        return
    out = st.text_input(
        "A new zip file on the server", placeholder="/backups/cell-3.zip", width=560
    )
    if st.button("Back up", type="primary", disabled=not out.strip()):
        path = served.server_path(out.strip())
        attempt("backup", partial(cellwarden.backup, served.workspace(), path))
    outcome("backup")
