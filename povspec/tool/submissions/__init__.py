"""Our XLSForm's names, and the reading of its submissions as ODK Central and Kobo export them."""
