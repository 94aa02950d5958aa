"""Finding faces, and deciding when and where to look for them."""
