"""Following any object from one box, with no detector."""
