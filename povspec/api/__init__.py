"""The Python API. The command line makes one call to it for each command."""
