"""One module for each command: it composes stages and returns a summary."""
