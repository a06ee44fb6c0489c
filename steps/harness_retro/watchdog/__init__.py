"""The session watchdog. It *redelegates* stalled sessions: it starts them again, unattended.

A hook (beat.py, which starts heartbeat.py) writes each session's heartbeat, as its events change it (events.py). Every
two minutes a cycle (cycle.py) reads them (machine.py), decides what to do without any input or output (decide.py), does
it, and records it (ledger.py). Commands and the server come in through operations.py, and the retro through
evidence.py.
"""
