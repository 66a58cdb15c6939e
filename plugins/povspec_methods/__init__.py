"""The built-in methods, selectors and cut-offs. They join povspec as any plugin does."""
