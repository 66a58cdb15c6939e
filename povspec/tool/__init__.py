"""A fitted tool: its questions, its scoring rule and its decision. All of it is plain data."""
