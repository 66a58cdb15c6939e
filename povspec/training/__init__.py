"""`train`: encode, select, fit, orient and cut. Nothing outside this package learns."""
