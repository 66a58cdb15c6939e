"""The sections of the report. Each reads a Study and gives exhibits."""
