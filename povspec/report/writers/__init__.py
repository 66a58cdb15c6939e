"""Exhibits to HTML, LaTeX, Excel and the terminal."""
