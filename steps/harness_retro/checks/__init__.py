"""Checks: instructions in a form that can be counted, tried on past calls and enforced.

The guard loads `check`, `acts`, `conduct` and `refusal` before each tool call, so these import only the standard
library and the shell parser.
"""
