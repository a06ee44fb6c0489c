"""One file a rule. Each has a `RULE`, and a line under `findings.rules` in pipeline.yaml with its thresholds.

The file `failing_command.py` is the rule `failing-command`. docs/architecture.md says how to add one.
"""
