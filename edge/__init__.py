"""EdgeID: a small camera that knows who is there."""

__version__ = "0.5.0"
