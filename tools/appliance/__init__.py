"""Measurements of the running product: endurance, latency, the console and the fleet."""
