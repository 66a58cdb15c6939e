"""Help for writing specs and plugins: drafts, examples, the schema and the reference."""
