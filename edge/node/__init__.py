"""What makes the pipeline an appliance: its parts, health, privacy, history and commands."""
