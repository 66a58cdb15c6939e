"""What users write: YAML specs, model lines and expressions. Nothing here runs their text."""
