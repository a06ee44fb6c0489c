"""Patches: the change that a finding asks for, in a form that can be shown, tried on past calls and applied."""
