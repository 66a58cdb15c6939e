"""Classes of households, found by clustering.

Methods:
    cluster: k-medians or k-means, whose worst-off class is the poor.
    khm: household types, by K-harmonic means.

Helpers, in the order that a fit uses them:
    partition: distinct answer patterns, and Lloyd's algorithm.
    levels, medians: the centres of k-medians.
    descent, harmonic: the objectives of cluster and khm, and a descent on each.
    starts: the search over random starts.
    cluster_count, structureless: the choice of k, and the Gap statistic's reference data.
    near_ties: the fit, with the range of the partitions that are nearly as good.
    rounding: keeps any one household's amount out of the saved tool.
    cluster_tests: whether the classes differ, and are stable.
"""
