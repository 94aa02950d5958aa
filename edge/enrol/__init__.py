"""Turning a person's photos and clips into views in the gallery."""
