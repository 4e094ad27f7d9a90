"""Put cuecard's hooks into a host's settings, check them, and take them out again."""
