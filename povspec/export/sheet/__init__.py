"""The appeal sheet: one printable page that shows how one household was decided."""
