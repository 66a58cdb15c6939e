"""Wealth indices, which need no measure of welfare.

Methods:
    pca: the first principal component.
    spca: the first sparse principal component.

Helpers:
    correlations: the weighted correlation matrix of the items.
    latent: tetrachoric, polychoric and polyserial correlations.
    elastic: sparse components, by the elastic net.
    components: an index from its weights, with KMO and the loadings.
"""
