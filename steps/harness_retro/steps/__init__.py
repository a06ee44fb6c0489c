"""The steps of pipeline.yaml, one module each. A step reads its files, calls the packages below, and writes."""
