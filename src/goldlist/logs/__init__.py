"""Production logs: reading, redaction, sampling and traffic weights."""
