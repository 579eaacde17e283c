from hypothesis import assume, given
from hypothesis import strategies as st

from cellwarden.workspace.chain import GENESIS, digest, first_break

FIELDS = st.lists(st.text(max_size=4), min_size=5, max_size=5)
LOGS = st.lists(FIELDS, min_size=2, max_size=6)


def chained(log):
    entries, previous = [], GENESIS
    for seq, fields in enumerate(log, 1):
        entries.append([seq, *fields, previous := digest([previous, seq, *fields])])
    return entries


@given(LOGS, FIELDS, st.data())
def test_any_change_to_an_entry_is_found_there(log, other, data):
    entries, at = chained(log), data.draw(st.integers(0, len(log) - 1))
    assert first_break(entries) is None
    assume(other != log[at])
    entries[at][1:-1] = other
    assert first_break(entries).startswith(f"Audit entry {at + 1} ")


@given(LOGS, st.data())
def test_only_a_start_of_the_log_is_a_chain(log, data):
    entries = chained(log)
    chosen = data.draw(st.lists(st.sampled_from(entries), max_size=len(log)))
    assert (first_break(chosen) is None) == (chosen == entries[: len(chosen)])


def test_text_cannot_move_from_one_field_to_the_next():
    assert digest(["ab", "c"]) != digest(["a", "bc"]) != digest(['a","bc'])
