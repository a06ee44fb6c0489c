"""What a harness keeps of its retros: drafts, metrics and the hold of one that waits."""
