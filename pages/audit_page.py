"""Who did what, and when."""

from cellwarden_app.auditing.log import log_view
from cellwarden_app.in_hand import heading

heading("Audit log")
log_view()
