"""harness-retro. The public interface is the commands and files in docs/; no Python name is public."""
