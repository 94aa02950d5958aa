"""Training of the bundled person detector and body embedder."""
