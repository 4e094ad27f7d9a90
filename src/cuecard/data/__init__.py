"""Tables, and no code. Most are Python because a hook has no time to import a parser."""
