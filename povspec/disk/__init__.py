"""Columns too long for memory: kept in a temporary file, and worked on a chunk at a time."""
