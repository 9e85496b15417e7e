"""MLflow: recording, reading and comparing runs."""
