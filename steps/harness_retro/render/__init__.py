"""Numbers and findings -> Markdown, in English and Russian."""
