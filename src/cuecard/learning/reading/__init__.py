"""From instruction files to sentences, and from a sentence to what it bans and what it wants."""
