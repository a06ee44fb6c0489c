"""What every layer needs: errors, files, paths, periods, redaction, git and the shell parser."""
