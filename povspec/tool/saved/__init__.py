"""The saved format of a tool: its schema, migrations and checks."""
