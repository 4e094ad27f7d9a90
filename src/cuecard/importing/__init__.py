"""Turn other tools' rule files into reminders."""
