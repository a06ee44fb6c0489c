"""Plumbing that every layer needs: errors, files, paths, periods, processes and the terminal."""
