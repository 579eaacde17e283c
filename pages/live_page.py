"""The line right now, the day's events, and the monitors' set-up."""

from cellwarden_app import served
from cellwarden_app.in_hand import heading, pick, views
from cellwarden_app.live import panel
from cellwarden_app.live.around import around_of
from cellwarden_app.live.events import show_events
from cellwarden_app.live.setting_up import set_up
from cellwarden_app.live.succession import next_run

around = around_of(served.workspace())  # before anything is read, so that no change is missed
sessions = panel.sessions()
names = [*sessions, *(saved for saved in panel.setups() if saved not in sessions)]
with heading("Live"):
    view = views(["Now", "Next run", *["Set up"] * served.may("save monitor")])
    name = pick("monitor", "Monitor", names, names[0], 250) if names else None
session = sessions.get(name or "")

if view == "Set up":
    set_up(name, session)
elif view == "Next run":
    next_run(name, session)
else:
    if not session:
        panel.not_running(name)
    panel.panel(session, around)
    show_events()
