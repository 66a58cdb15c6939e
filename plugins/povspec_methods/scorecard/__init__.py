"""Models aimed at the poverty line: pmt and boost."""
