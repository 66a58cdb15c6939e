"""Reports: sections turn a study into exhibits, and writers put those in each format."""
