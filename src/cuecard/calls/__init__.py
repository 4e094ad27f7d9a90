"""Reading a tool call: its kind, its files, its commands and how it ended."""
