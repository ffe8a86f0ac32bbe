"""The backup file: a zip of tables as JSON Lines, stored files, and a manifest of both."""
