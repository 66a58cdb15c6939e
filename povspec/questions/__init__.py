"""Columns to questions: their types, their answers and what is possible."""
