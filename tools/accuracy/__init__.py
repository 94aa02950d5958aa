"""The tables and plots of docs/accuracy.md."""
