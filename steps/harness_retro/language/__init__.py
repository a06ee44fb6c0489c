"""What depends on a human language: the phrases that we write, and the words that we look for in prompts."""
