"""Accounts, what they may reach, and the erasing of recordings."""

from cellwarden.prose import counted
from cellwarden_app import served
from cellwarden_app.in_hand import heading, views
from cellwarden_app.signin import admin
from cellwarden_app.widgets.words import answer

heading("People and data")
if accounts := served.access().accounts:
    answer(f"{counted(len(accounts), 'account')} can sign in.")
else:
    answer("There are no accounts, so the dashboard is for this machine alone, with no sign-in.")
shown = {
    "Accounts": admin.accounts_view,
    "Folders and OIDC": admin.access_view,
    "Erase a recording": admin.erase_view,
    "Backup": admin.backup_view,
}
shown[views(list(shown))]()
