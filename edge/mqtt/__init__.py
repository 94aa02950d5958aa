"""The broker: the connection, the outbox, and the topics of one node."""
