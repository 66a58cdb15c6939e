"""What the phone form is made of: its arithmetic, its words and its CSV's columns."""
