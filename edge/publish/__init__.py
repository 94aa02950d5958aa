"""Where results go: files, and an MQTT broker."""
