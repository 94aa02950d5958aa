"""Training, export and evaluation. The daemon imports nothing from here."""
