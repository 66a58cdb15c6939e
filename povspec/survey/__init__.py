"""From files to a Survey: readers, joins, questions, poverty lines and the sampling design."""
