"""The catalogue of metrics, the counting of events, the metrics file, and the comparison of two periods."""
