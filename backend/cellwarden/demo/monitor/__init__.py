"""The demo's line: a film of the simulated cell, guarded through a simulated PLC."""
