"""Classes of households: cluster and khm."""
