"""pipeline.yaml -> a checked graph -> doit tasks."""
