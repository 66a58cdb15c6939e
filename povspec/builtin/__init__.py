"""The core's own readers, exporters, sections and formats, registered as any plugin's are."""
