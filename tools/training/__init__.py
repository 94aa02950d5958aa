"""Training of the bundled models; docs/models.md gives the order of the steps."""
