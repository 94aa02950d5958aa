"""Model packs, and the TFLite networks in them."""
