"""A survey: weights, design, welfare and lines, and the variance of its estimates."""
