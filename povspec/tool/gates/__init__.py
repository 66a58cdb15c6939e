"""The gate for one household, and the gate for a file."""
