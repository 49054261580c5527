"""A backup is a zip file: a manifest, the database as SQLite, and the folders that its rows name."""
