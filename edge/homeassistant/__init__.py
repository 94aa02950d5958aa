"""Home Assistant: its entities, and the states that it needs beyond the plain topics."""
