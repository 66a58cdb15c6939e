"""povspec beside its peers, on the same data in the same run. See docs/performance.md."""
