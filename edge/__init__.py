"""EdgeID: a small camera that knows who is there."""

__version__ = "0.4.0"
