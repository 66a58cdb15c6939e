"""Exhibits to HTML, LaTeX, a workbook or the terminal."""
