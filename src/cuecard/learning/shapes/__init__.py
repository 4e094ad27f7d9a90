"""The shapes of rules. Each module turns the statements of one shape into drafts."""
